import { parseHTML } from 'linkedom';
import { z } from 'zod';
import { paidBackend, toHit } from './paid.ts';
import { shorten } from './query.ts';

/** Exa and Serper charge more for a longer list. */
const RESULTS = 10;
const MAX_QUERY_CHARS = 400;
const BRAVE_MAX_WORDS = 50;
const DAY_MS = 86_400_000;
const DAYS = { day: 1, week: 7, month: 31, year: 366 };

const text = z.string().catch('');
const withoutMarkup = (html: string) => parseHTML(`<p>${html}</p>`).document.querySelector('p')?.textContent ?? '';

const BraveResult = z.object({ url: text, title: text, description: text, page_age: text });

export const brave = paidBackend({
  name: 'brave',
  title: 'Brave',
  endpoint: 'https://api.search.brave.com/res/v1/web/search',
  intervalMs: 20,
  refusals: [402, 422],
  ask: ({ query, timeRange }, key) => ({
    headers: { 'x-subscription-token': key },
    query: {
      q: shorten(query.split(/\s+/, BRAVE_MAX_WORDS).join(' '), MAX_QUERY_CHARS),
      count: String(RESULTS),
      ...(timeRange && { freshness: `p${timeRange[0]}` }),
    },
  }),
  // With no results there is no `web`.
  hits: z
    .union([
      z.object({ web: z.object({ results: z.array(BraveResult) }) }),
      z.object({ type: z.literal('search'), web: z.null().optional() }),
    ])
    .transform(({ web }) =>
      (web?.results ?? []).map((it) => toHit(it.url, it.title, withoutMarkup(it.description), it.page_age)),
    ),
});

export const tavily = paidBackend({
  name: 'tavily',
  title: 'Tavily',
  endpoint: 'https://api.tavily.com/search',
  intervalMs: 600,
  refusals: [432, 433],
  ask: ({ query, timeRange }, key) => ({
    headers: { authorization: `Bearer ${key}` },
    json: {
      query: shorten(query, MAX_QUERY_CHARS),
      search_depth: 'basic',
      max_results: RESULTS,
      time_range: timeRange,
    },
  }),
  hits: z
    .object({ results: z.array(z.object({ url: text, title: text, content: text })) })
    .transform(({ results }) => results.map((it) => toHit(it.url, it.title, it.content))),
});

const ExaResult = z.object({ url: text, title: text, text, highlights: z.array(text).catch([]), publishedDate: text });

export const exa = paidBackend({
  name: 'exa',
  title: 'Exa',
  endpoint: 'https://api.exa.ai/search',
  intervalMs: 100,
  refusals: [402],
  ask: ({ query, timeRange }, key) => ({
    headers: { 'x-api-key': key },
    json: {
      query,
      numResults: RESULTS,
      contents: { highlights: true },
      startPublishedDate: timeRange && new Date(Date.now() - DAYS[timeRange] * DAY_MS).toISOString(),
    },
  }),
  hits: z
    .object({ results: z.array(ExaResult) })
    .transform(({ results }) =>
      results.map((it) => toHit(it.url, it.title, it.highlights.join(' ') || it.text, it.publishedDate)),
    ),
});

export const serper = paidBackend({
  name: 'serper',
  title: 'Serper',
  endpoint: 'https://google.serper.dev/search',
  intervalMs: 20,
  refusals: [400],
  ask: ({ query, language, timeRange }, key) => ({
    headers: { 'x-api-key': key },
    json: { q: query, num: RESULTS, hl: language, tbs: timeRange && `qdr:${timeRange[0]}` },
  }),
  hits: z
    .object({ organic: z.array(z.object({ link: text, title: text, snippet: text })) })
    .transform(({ organic }) => organic.map((it) => toHit(it.link, it.title, it.snippet))),
});
