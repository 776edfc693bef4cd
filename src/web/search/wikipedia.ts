import { parseHTML } from 'linkedom';
import { z } from 'zod';
import { type Backend, needsPublicWeb, readJson, SearchFailure } from './backend.ts';
import { shorten } from './query.ts';

const KEY = 'Wikipedia';
const PAGE_SIZE = 5;
const MAX_QUERY_CHARS = 300;
/** Wikimedia's limits a minute depend on whether the User-Agent says whom to contact. */
const REQUESTS_A_MINUTE = { anonymous: 10, withContact: 200 };
/** Languages whose edition goes by another code. */
const EDITIONS: Record<string, string> = { nb: 'no', fil: 'tl' };

const Answer = z.union([
  z.object({ query: z.object({ search: z.array(z.object({ title: z.string(), snippet: z.string().catch('') })) }) }),
  z.object({ error: z.object({ code: z.string(), info: z.string().catch('') }) }),
]);

export const wikipedia: Backend = {
  name: 'wikipedia',
  role: 'reference',
  canPage: true,
  unavailable: needsPublicWeb,

  connect({ settings, fetcher, tuning }) {
    const allowance = { requests: REQUESTS_A_MINUTE[settings.contact ? 'withContact' : 'anonymous'], perMs: 60_000 };
    const limits = { concurrency: 3, intervalMs: 0, allowance, ...tuning.limits };
    const address = tuning.url ?? 'https://{language}.wikipedia.org';

    return async ({ query, language = 'en', page = 1, signal }) => {
      const srsearch = shorten(withoutOperators(query), MAX_QUERY_CHARS);
      if (!srsearch) return [];
      const site = address.replace('{language}', EDITIONS[language] ?? language);
      const paging = { srlimit: String(PAGE_SIZE), sroffset: String((page - 1) * PAGE_SIZE) };
      const parameters = new URLSearchParams({ action: 'query', list: 'search', format: 'json', srsearch, ...paging });
      const reply = await fetcher.call({ url: new URL(`${site}/w/api.php?${parameters}`), key: KEY, limits, signal });

      const answer = readJson(reply, Answer);
      if (!answer) throw new SearchFailure('failed', 'Wikipedia did not answer with search results.');
      if ('error' in answer) {
        const { code, info } = answer.error;
        throw new SearchFailure(code === 'ratelimited' ? 'blocked' : 'failed', `Wikipedia refused: ${info || code}`);
      }
      // A result's `timestamp` is its last edit, which is no date of publication.
      return answer.query.search.map(({ title, snippet }) => ({
        url: `${site}/wiki/${encodeURIComponent(title.replaceAll(' ', '_')).replace(/%(2F|3A|2C)/g, decodeURIComponent)}`,
        title,
        snippet: parseHTML(`<p>${snippet}</p>`).document.querySelector('p')?.textContent ?? '',
      }));
    };
  },
};

/** Wikipedia reads `word:` as a filter, `?` and `*` as wildcards, a leading `-` or `!` as "not", and so on. */
const withoutOperators = (query: string): string =>
  query
    .replace(/[:?*~\\!|&]/g, ' ')
    .replace(/(^|\s)[-+]+/g, ' ')
    .replace(/\b(AND|OR|NOT)\b/g, (word) => word.toLowerCase())
    .replace(/\s+/g, ' ')
    .trim();
