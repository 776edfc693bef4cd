import type { Reply } from './exchange.ts';
import { FetchFailure } from './failure.ts';

/** Static sites redirect with a stub page. A longer page that refreshes has content of its own. */
const MAX_STUB_BYTES = 2048;

/** Parses an address that is to be fetched, leaving out its fragment and any password. */
export function webAddress(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new FetchFailure('refused', 'Only whole addresses that start with http:// or https:// can be read.');
  return new URL(url.origin + url.pathname + url.search);
}

/** Where a reply sends its reader, by its status or by a meta refresh. */
export function redirectOf({ url, status, headers, bytes }: Reply): URL | undefined {
  if (status >= 300) {
    if (!headers.location) throw new FetchFailure('unreadable', `${url.host} redirected to nowhere.`);
    // Headers arrive as Latin-1, whatever the server meant. Escaping each byte gives it back the same path.
    const escaped = headers.location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
    return webAddress(escaped, url);
  }
  if (bytes.length > MAX_STUB_BYTES || !headers['content-type']?.includes('html')) return undefined;
  const refresh = /<meta\b[^>]*http-equiv=["']?refresh[^>]*>/i.exec(bytes.toString())?.[0] ?? '';
  const address = /content=["']\s*[0-5]\s*[;,]\s*url\s*=\s*['"]?([^"'>]+)/i.exec(refresh)?.[1];
  const target = address ? webAddress(address.replaceAll('&amp;', '&'), url) : url;
  return target.href === url.href ? undefined : target;
}
