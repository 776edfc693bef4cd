import { DOMParser } from 'linkedom';
import { squeeze } from '../../text/words.ts';
import { SearchFailure } from '../search/backend.ts';
import { parseArxivId } from './arxiv-id.ts';
import { askService, hasStatus, type Query, type Service, type ServiceContext, unexpectedReply } from './service.ts';
import { searchWords } from './words.ts';

const ARXIV: Service = {
  key: 'arXiv',
  url: 'https://export.arxiv.org',
  limits: { concurrency: 1, intervalMs: 3000 },
  restMs: 300_000,
  throttlesWith: 503,
};
const FIELD = /(^|[\s(])(all|ti|au|abs|cat|co|jr|rn|submittedDate):\S/;

export interface Preprint {
  id: string;
  url: string;
  pdfUrl: string;
  title: string;
  abstract: string;
  authors: string[];
  categories: string[];
  published: string;
  updated: string;
}

interface XmlElement {
  tagName: string;
  textContent: string | null;
  children: Iterable<XmlElement>;
  getAttribute(name: string): string | null;
}

export async function searchArxiv(context: ServiceContext, { query, count, signal }: Query) {
  const id = parseArxivId(query);
  const wanted: Record<string, string> = id ? { id_list: id } : { search_query: toArxivQuery(query) };
  const parameters = { ...wanted, max_results: String(count), sortBy: 'relevance' };
  const reply = await askService(context, ARXIV, { path: '/api/query', parameters, signal }).catch(explain);
  return parseFeed(reply.bytes.toString());
}

function explain(error: unknown): never {
  if (!hasStatus(error, 400)) throw error;
  throw new SearchFailure('failed', 'arXiv rejected the query (HTTP 400). Check its ids, fields, quotes and brackets.');
}

/** arXiv joins bare words with OR, which finds nearly everything. A query in its own syntax goes as it is. */
function toArxivQuery(query: string): string {
  if (FIELD.test(query)) return query;
  const phrases = query.match(/"[^"]+"/g) ?? [];
  const words = searchWords(query.replace(/"[^"]+"/g, ' ')).map((word) => (/[.-]/.test(word) ? `"${word}"` : word));
  if (phrases.length + words.length === 0) throw new SearchFailure('failed', 'The query has no words to search for.');
  return [...phrases, ...words].map((term) => `all:${term}`).join(' AND ');
}

function parseFeed(xml: string): { total: number; preprints: Preprint[] } {
  const feed: XmlElement | null = new DOMParser().parseFromString(xml, 'text/xml').querySelector('feed');
  const total = feed && textOf(feed, 'opensearch:totalResults');
  if (!feed || !total || !xml.includes('</feed>')) throw unexpectedReply(ARXIV);
  return { total: Number(total), preprints: childrenOf(feed, 'entry').map(toPreprint) };
}

function toPreprint(entry: XmlElement): Preprint {
  const id = parseArxivId(textOf(entry, 'id'));
  // An error comes as a feed with one entry.
  if (!id) throw new SearchFailure('failed', `arXiv refused the query: ${textOf(entry, 'summary')}`);
  return {
    id,
    url: `https://arxiv.org/abs/${id}`,
    pdfUrl: `https://arxiv.org/pdf/${id}`,
    title: textOf(entry, 'title'),
    abstract: textOf(entry, 'summary'),
    authors: childrenOf(entry, 'author').map((author) => textOf(author, 'name')),
    categories: childrenOf(entry, 'category').flatMap((category) => category.getAttribute('term') ?? []),
    published: textOf(entry, 'published').slice(0, 10),
    updated: textOf(entry, 'updated').slice(0, 10),
  };
}

const childrenOf = (parent: XmlElement, name: string) => [...parent.children].filter(({ tagName }) => tagName === name);
const textOf = (parent: XmlElement, name: string) => squeeze(childrenOf(parent, name)[0]?.textContent ?? '');
