import { getDomain } from 'tldts';
import { decompress, isGzip } from '../http/compression.ts';
import { FetchFailure } from '../http/failure.ts';
import type { Fetcher } from '../http/fetcher.ts';
import { webAddress } from '../http/redirect.ts';
import type { Robots } from './robots.ts';

const MAX_FILES = 8;
const MAX_PAGES = 5000;
const MAX_BYTES = 20 * 1024 * 1024;

const LOCATION = /<(?:(?!image:|video:)\w{1,20}:)?loc>\s*(?:<!\[CDATA\[([^<>]{1,2048})\]\]>|([^<\s][^<]{0,2047}))/g;
const ENTITIES: Record<string, string> = { amp: '&', apos: "'", quot: '"', lt: '<', gt: '>' };

/** Reads an XML sitemap, an index of sitemaps, or a plain list of addresses. */
export function parseSitemap(text: string): { isIndex: boolean; addresses: string[] } {
  const addresses: string[] = [];
  const isXml = text.trimStart().startsWith('<');
  for (const [whole, literal, escaped] of text.matchAll(isXml ? LOCATION : /^https?:\/\/\S+/gm)) {
    const address = (literal ?? (escaped ? unescapeXml(escaped) : whole)).trim();
    if (/^https?:\/\//i.test(address) && URL.canParse(address)) addresses.push(address);
    if (addresses.length === MAX_PAGES) break;
  }
  return { isIndex: /<(\w{1,20}:)?sitemapindex\b/.test(text), addresses };
}

const unescapeXml = (text: string): string =>
  text.replace(/&(?:#(x[\da-f]{1,4}|\d{1,5})|(\w{2,4}));/gi, (whole, code, name) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name] ?? whole),
  );

const siteOf = ({ hostname }: URL): string => getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;

/** A sitemap is only a source of leads, so one that cannot be had is as good as none. */
function ignoreFailure(error: unknown): undefined {
  if (!(error instanceof FetchFailure)) throw error;
}

export function createSitemapReader(fetcher: Fetcher, robots: Robots) {
  async function download(address: string, home: URL, signal: AbortSignal | undefined) {
    const permit = (url: URL) => robots.permit(url, signal);
    const { url, bytes } = await fetcher.get({ url: webAddress(address, home), permit, maxBytes: MAX_BYTES, signal });
    const plain = isGzip(bytes) ? await decompress(bytes, 'gzip', url.host, MAX_BYTES) : bytes;
    return { url, ...parseSitemap(new TextDecoder().decode(plain)) };
  }

  async function collect(listed: string[], home: URL, signal: AbortSignal | undefined): Promise<string[]> {
    const files = new Set(listed.slice(0, MAX_FILES));
    const pages = new Set<string>();
    // A set's iterator also visits what is added on the way.
    for (const file of files) {
      const sitemap = await download(file, home, signal).catch(ignoreFailure);
      if (!sitemap) continue;
      const ownSites = [siteOf(home), siteOf(sitemap.url)];
      for (const address of sitemap.addresses) {
        if (sitemap.isIndex && files.size < MAX_FILES) files.add(address);
        if (!sitemap.isIndex && ownSites.includes(siteOf(new URL(address)))) pages.add(address);
      }
      if (pages.size >= MAX_PAGES) break;
    }
    return [...pages].slice(0, MAX_PAGES);
  }

  async function pagesOf(origin: string, signal: AbortSignal | undefined): Promise<string[]> {
    const home = webAddress(origin);
    const usual = new URL('/sitemap.xml', home).href;
    const listed = await robots.sitemaps(home, signal);
    const pages = await collect(listed, home, signal);
    return pages.length > 0 || listed.includes(usual) ? pages : collect([usual], home, signal);
  }

  return async (origin: string, signal?: AbortSignal) => (await pagesOf(origin, signal).catch(ignoreFailure)) ?? [];
}
