import type { z } from 'zod';
import { squeeze } from '../../text/words.ts';
import type { Hit, SearchRequest } from '../contract.ts';
import { FetchFailure } from '../http/failure.ts';
import { type Backend, needsPublicWeb, readJson, SearchFailure } from './backend.ts';

const MAX_REPLY_BYTES = 2 * 1024 * 1024;
const MAX_SNIPPET_CHARS = 500;
const KEY_REFUSED = [401, 403];

/** What differs between the services that charge for a search. */
export interface PaidService {
  name: 'brave' | 'tavily' | 'exa' | 'serper';
  title: string;
  endpoint: string;
  /** The least time between requests, on its smallest plan. */
  intervalMs: number;
  /** Its own statuses for a wrong key or an empty account. */
  refusals: number[];
  /** With `json` it is a POST. */
  ask(
    request: SearchRequest,
    key: string,
  ): { headers: Record<string, string>; query?: Record<string, string>; json?: object };
  hits: z.ZodType<Hit[]>;
}

/** The request failed after the service may have done the work, and charged for it. */
export class UncertainCharge extends SearchFailure {}

export function paidBackend(service: PaidService): Backend {
  const { name, title } = service;
  const setting = `${name.toUpperCase()}_API_KEY`;

  function explain(error: unknown): never {
    if (!(error instanceof FetchFailure)) throw error;
    const { status, reason, message } = error;
    if (status && [...KEY_REFUSED, ...service.refusals].includes(status)) {
      const fix = `Check the account's credit, and the key in ${setting}.`;
      throw new SearchFailure('misconfigured', `${title} refused the search (HTTP ${status}). ${fix}`);
    }
    const wasSent = !status && ['timeout', 'server_error', 'too_large', 'unreadable'].includes(reason);
    throw wasSent ? new UncertainCharge('failed', message) : error;
  }

  return {
    name,
    role: 'web',
    canPage: false,
    price: (settings) => settings[`${name}Price`],
    unavailable: (settings) =>
      needsPublicWeb(settings) ?? (settings[`${name}Key`] ? undefined : `${setting} is not set`),

    connect({ settings, fetcher, tuning }) {
      const limits = { concurrency: 4, intervalMs: service.intervalMs, ...tuning.limits };
      // One search is reserved, so one request is sent.
      const terms = { key: title, limits, maxBytes: MAX_REPLY_BYTES, retry: false };

      return async (request) => {
        const { headers, query, json } = service.ask(request, settings[`${name}Key`] ?? '');
        const url = new URL(tuning.url ?? service.endpoint);
        url.search = new URLSearchParams(query).toString();
        const message = {
          url,
          headers: { accept: 'application/json', ...(json && { 'content-type': 'application/json' }), ...headers },
          body: json && JSON.stringify(json),
          signal: request.signal,
        };
        const hits = readJson(await fetcher.call({ ...terms, ...message }).catch(explain), service.hits);
        if (!hits) throw new UncertainCharge('failed', `${title} did not answer with search results.`);
        return hits;
      };
    },
  };
}

export function toHit(url: string, title: string, text: string, date = ''): Hit {
  const publishedAt = /^\d{4}-\d\d-\d\d/.exec(date)?.[0];
  const snippet = [...squeeze(text)].slice(0, MAX_SNIPPET_CHARS).join('');
  return { url, title, snippet, ...(publishedAt && { publishedAt }) };
}
