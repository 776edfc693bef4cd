import { z } from 'zod';
import { bareDoi, doiUrl, type Paper, saysRetracted } from './papers.ts';
import {
  amount,
  askJson,
  type Query,
  type Service,
  type ServiceContext,
  text,
  texts,
  withoutMarkup,
} from './service.ts';

const CROSSREF: Service = {
  key: 'Crossref',
  url: 'https://api.crossref.org',
  limits: { concurrency: 1, intervalMs: 1000 },
};

const Work = z.object({
  DOI: z.string(),
  title: texts,
  abstract: text,
  author: z.array(z.object({ given: text, family: text, name: text })).catch([]),
  'container-title': texts,
  issued: z.object({ 'date-parts': z.array(z.array(amount)) }).catch({ 'date-parts': [] }),
  'is-referenced-by-count': amount,
  'updated-by': z.array(z.object({ type: text })).catch([]),
});
const Answer = z.object({ message: z.object({ items: z.array(Work) }) });

export async function searchCrossref(context: ServiceContext, { query, count, signal }: Query): Promise<Paper[]> {
  const request = { path: '/works', parameters: { query, rows: String(count) }, signal };
  const { message } = await askJson(context, CROSSREF, request, Answer);
  return message.items.map((work) => {
    const title = withoutMarkup(work.title[0] ?? '');
    return {
      title,
      url: doiUrl(bareDoi(work.DOI)),
      doi: bareDoi(work.DOI),
      abstract: withoutMarkup(work.abstract),
      authors: work.author.map(({ given, family, name }) => name || `${given} ${family}`.trim()),
      venue: withoutMarkup(work['container-title'][0] ?? ''),
      year: work.issued['date-parts'][0]?.[0],
      citedBy: work['is-referenced-by-count'],
      retracted: work['updated-by'].some(({ type }) => type === 'retraction') || saysRetracted(title),
      sources: ['crossref'],
    };
  });
}
