import { z } from 'zod';
import { amount, askJson, type Query, type Service, type ServiceContext, text, texts } from './service.ts';
import { searchWords } from './words.ts';

export interface Book {
  title: string;
  authors: string[];
  url: string;
  year?: number;
  languages: string[];
  /** `public`: free to read. `borrowable`: lent by a library. */
  access: 'public' | 'borrowable' | 'none';
  fullTextUrl?: string;
  source: string;
}

const limits = { concurrency: 1, intervalMs: 1000 };
const OPEN_LIBRARY: Service = { key: 'Open Library', url: 'https://openlibrary.org', limits };
const GUTENDEX: Service = { key: 'Gutendex', url: 'https://gutendex.com', limits };

const Work = z.object({
  key: z.string(),
  title: text,
  author_name: texts,
  first_publish_year: amount,
  language: texts,
  ebook_access: z.enum(['public', 'borrowable', 'none']).catch('none'),
  // A work's own list of scans mixes free editions with lent ones, so the best edition is asked for.
  editions: z.object({ docs: z.array(z.object({ ebook_access: text, ia: texts })) }).catch({ docs: [] }),
});
const Ebook = z.object({
  id: z.number(),
  title: text,
  authors: z.array(z.object({ name: text })).catch([]),
  languages: texts,
  formats: z.record(z.string(), z.string()).catch({}),
});

export async function searchOpenLibrary(context: ServiceContext, { query, count, signal }: Query): Promise<Book[]> {
  const fields = [...Object.keys(Work.shape), 'ia'].join();
  const request = { path: '/search.json', parameters: { q: query, limit: String(count), fields }, signal };
  const { docs } = await askJson(context, OPEN_LIBRARY, request, z.object({ docs: z.array(Work) }));
  return docs.map((work) => {
    const scan = work.editions.docs.find((edition) => edition.ebook_access === 'public')?.ia[0];
    return {
      title: work.title,
      authors: work.author_name,
      url: OPEN_LIBRARY.url + work.key,
      year: work.first_publish_year,
      languages: work.language,
      access: work.ebook_access,
      fullTextUrl: scan && `https://archive.org/stream/${scan}/${scan}_djvu.txt`,
      source: 'openlibrary',
    };
  });
}

export async function searchGutenberg(context: ServiceContext, { query, count, signal }: Query): Promise<Book[]> {
  const request = { path: '/books/', parameters: { search: searchWords(query).join(' ') || query }, signal };
  const { results } = await askJson(context, GUTENDEX, request, z.object({ results: z.array(Ebook) }));
  return results.slice(0, count).map(({ id, title, authors, languages, formats }) => {
    const format = (type: string) =>
      Object.entries(formats).find(([name, url]) => name.startsWith(type) && !url.endsWith('.zip'))?.[1];
    return {
      title,
      authors: authors.map(({ name }) => name),
      url: `https://www.gutenberg.org/ebooks/${id}`,
      languages,
      access: 'public',
      fullTextUrl: format('text/plain') ?? format('text/html'),
      source: 'gutenberg',
    };
  });
}
