import type { Hit } from '../contract.ts';

/** The usual constant of reciprocal rank fusion: agreement between lists counts for more than a place in one. */
const RANK_OFFSET = 60;
const TRACKING = /^(utm_\w+|gclid|fbclid|msclkid|yclid|srsltid|mc_[ce]id)(=|$)/i;

/** The address without its fragment and tracking parameters. Undefined when it is not a web address. */
function cleanUrl(text: string): URL | undefined {
  const url = URL.parse(text);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return undefined;
  url.hash = '';
  url.search = parametersOf(url)
    .filter((parameter) => !TRACKING.test(parameter))
    .join('&');
  return url;
}

const parametersOf = (url: URL): string[] => url.search.slice(1).split('&');

/** The same for the usual spellings of one page's address. */
function identityOf(url: URL): string {
  const host = url.host.replace(/^www\./, '').replace('.m.wikipedia.org', '.wikipedia.org');
  const path = url.pathname
    .replace(/\/$/, '')
    .replace(/%[\da-f]{2}/gi, (code) => (code.toUpperCase() === '%2F' ? '%2F' : byteOf(code)));
  return `${host}${path}?${parametersOf(url).sort().join('&')}`;
}

const byteOf = (code: string): string => String.fromCharCode(Number.parseInt(code.slice(1), 16));

/** Merges ranked lists by reciprocal rank. A tie goes to the earlier list. */
export function mergeHits(lists: Hit[][]): Hit[] {
  const merged = new Map<string, { hit: Hit; score: number }>();
  for (const list of lists) {
    const seen = new Set<string>();
    for (const hit of list) {
      const url = cleanUrl(hit.url);
      if (!url) continue;
      const identity = identityOf(url);
      if (seen.has(identity)) continue;
      seen.add(identity);

      const entry = merged.get(identity) ?? { hit: { ...hit, url: url.href }, score: 0 };
      entry.score += 1 / (RANK_OFFSET + seen.size);
      entry.hit.snippet ||= hit.snippet;
      if (hit.publishedAt) entry.hit.publishedAt ??= hit.publishedAt;
      merged.set(identity, entry);
    }
  }
  return [...merged.values()].sort((a, b) => b.score - a.score).map(({ hit }) => hit);
}
