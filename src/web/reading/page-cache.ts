import { LRUCache } from 'lru-cache';
import type { Page } from '../contract.ts';
import type { Reply } from '../http/exchange.ts';

const MAX_BYTES = 128 * 1024 * 1024;
const KEEP_MS = 60 * 60_000;
/** A rough cost of one block or link, beside its text. */
const BYTES_PER_PART = 150;

export interface CachedPage extends Page {
  /** The headers that ask the server whether this copy is still current. */
  conditions?: Record<string, string>;
}

export type PageCache = LRUCache<string, CachedPage>;

export const createPageCache = (): PageCache =>
  new LRUCache<string, CachedPage>({
    maxSize: MAX_BYTES,
    ttl: KEEP_MS,
    ttlAutopurge: true,
    sizeCalculation: ({ document: { text, markdown = '', blocks, links } }) =>
      2 * (text.length + markdown.length) + BYTES_PER_PART * (blocks.length + links.length + 10),
  });

export function conditionsOf({ headers }: Reply): CachedPage['conditions'] {
  if (headers.etag) return { 'if-none-match': headers.etag };
  const modified = headers['last-modified'];
  // Dates count whole seconds, so they cannot vouch for a page that was changed just now.
  const isSettled = modified && Date.parse(headers.date ?? '') - Date.parse(modified) > 1000;
  return isSettled ? { 'if-modified-since': modified } : undefined;
}
