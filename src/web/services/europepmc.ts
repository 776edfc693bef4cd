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
import { searchWords } from './words.ts';

const EUROPE_PMC: Service = {
  key: 'Europe PMC',
  url: 'https://www.ebi.ac.uk/europepmc/webservices/rest',
  limits: { concurrency: 3, intervalMs: 100 },
};

const Article = z.object({
  id: z.string(),
  source: z.string(),
  doi: text,
  pmcid: text,
  title: text,
  authorString: text,
  pubYear: text,
  abstractText: text,
  isOpenAccess: text,
  citedByCount: amount,
  journalInfo: z
    .object({ journal: z.object({ title: text }) })
    .optional()
    .catch(undefined),
  pubTypeList: z.object({ pubType: texts }).catch({ pubType: [] }),
});
const Answer = z.object({ resultList: z.object({ result: z.array(Article) }) });

export async function searchEuropePmc(context: ServiceContext, { query, count, signal }: Query): Promise<Paper[]> {
  const parameters = {
    query: searchWords(query).join(' '),
    format: 'json',
    resultType: 'core',
    pageSize: String(count),
  };
  const { resultList } = await askJson(context, EUROPE_PMC, { path: '/search', parameters, signal }, Answer);
  return resultList.result.map((article) => {
    const { id, source, pmcid, title, pubTypeList } = article;
    const doi = bareDoi(article.doi);
    const isOpen = pmcid && article.isOpenAccess === 'Y';
    return {
      title: withoutMarkup(title),
      url: doi ? doiUrl(doi) : `https://europepmc.org/article/${source}/${id}`,
      doi,
      abstract: withoutMarkup(article.abstractText),
      authors: article.authorString.replace(/\.$/, '').split(', ').filter(Boolean),
      venue: article.journalInfo?.journal.title ?? '',
      year: Number(article.pubYear) || undefined,
      citedBy: article.citedByCount,
      openAccessUrl: isOpen ? `https://pmc.ncbi.nlm.nih.gov/articles/${pmcid}/` : undefined,
      retracted: pubTypeList.pubType.some((type) => /^retracted publication$/i.test(type)) || saysRetracted(title),
      sources: ['europepmc'],
    };
  });
}
