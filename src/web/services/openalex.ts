import { z } from 'zod';
import { bareDoi, doiUrl, type Paper, saysRetracted } from './papers.ts';
import { amount, askJson, type Query, type Service, type ServiceContext, text, withoutMarkup } from './service.ts';

const OPENALEX: Service = {
  key: 'OpenAlex',
  url: 'https://api.openalex.org',
  // What it allows without a key.
  limits: { concurrency: 3, intervalMs: 100, allowance: { requests: 100, perMs: 86_400_000 } },
};

const named = z.object({ display_name: text }).catch({ display_name: '' });
const Work = z.object({
  id: z.string(),
  doi: text,
  title: text,
  publication_year: amount,
  cited_by_count: amount,
  is_retracted: z.boolean().catch(false),
  authorships: z.array(z.object({ author: named })).catch([]),
  primary_location: z.object({ source: named, landing_page_url: text }).optional().catch(undefined),
  open_access: z.object({ oa_url: z.string() }).optional().catch(undefined),
  abstract_inverted_index: z.record(z.string(), z.array(z.number())).catch({}),
});

export async function searchOpenAlex(context: ServiceContext, { query, count, signal }: Query): Promise<Paper[]> {
  // These characters are wildcards and operators.
  const search = query.replace(/[?*!|~]/g, ' ');
  const parameters = { search, per_page: String(count), select: Object.keys(Work.shape).join() };
  const shape = z.object({ results: z.array(Work) });
  const { results } = await askJson(context, OPENALEX, { path: '/works', parameters, signal }, shape);
  return results.map((work) => ({
    title: withoutMarkup(work.title),
    url: work.doi ? doiUrl(bareDoi(work.doi)) : work.primary_location?.landing_page_url || work.id,
    doi: bareDoi(work.doi),
    abstract: inOrder(work.abstract_inverted_index),
    authors: work.authorships.map(({ author }) => author.display_name).filter(Boolean),
    venue: work.primary_location?.source.display_name ?? '',
    year: work.publication_year,
    citedBy: work.cited_by_count,
    openAccessUrl: work.open_access?.oa_url,
    retracted: work.is_retracted || saysRetracted(work.title),
    sources: ['openalex'],
  }));
}

const inOrder = (positionsOfWords: Record<string, number[]>): string =>
  Object.entries(positionsOfWords)
    .flatMap(([word, positions]) => positions.map((position) => ({ word, position })))
    .sort((a, b) => a.position - b.position)
    .map(({ word }) => word)
    .join(' ');
