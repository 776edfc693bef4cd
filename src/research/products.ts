import { getDomainWithoutSuffix } from 'tldts';
import { termsOf } from '../text/index-terms.ts';
import type { SourceRecord } from './state.ts';

// Manuals of different products use the same words, so a question that names one is kept to the pages about it.

/** "Postgres" names PostgreSQL, but "git" does not name GitHub. */
const SHORTEST_PREFIX = 5;
const VERSION_IN_NAME = /(?<![\w.])v?(\d+(?:\.\d+)*)\b/;
const VERSION_IN_PATH = /\/v?(\d{1,2}(?:\.\d+)*)(?:\.x)?\//;
const WORD_WITH_VERSION = /(\p{L}[\p{L}.]*) v?(\d+(?:\.\d+)*)\b/gu;

const isSameName = (a: string, b: string): boolean =>
  a === b || (Math.min(a.length, b.length) >= SHORTEST_PREFIX && (a.startsWith(b) || b.startsWith(a)));

const domainOf = ({ url }: SourceRecord): string => getDomainWithoutSuffix(url, { allowPrivateDomains: true }) ?? '';

/** What a site may be the manual of: the first word of its name, and its domain. */
const siteTerms = (source: SourceRecord): string[] =>
  [source.site ?? '', domainOf(source)].flatMap((name) => termsOf(name).slice(0, 1));

/** The words of a text that name the site of one of the sources. */
export function namedProducts(text: string, sources: SourceRecord[]): string[] {
  const sites = [...new Set(sources.flatMap(siteTerms))];
  const words = new Map((text.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => [termsOf(word)[0] ?? '', word]));
  return [...words].flatMap(([term, word]) => (sites.some((site) => isSameName(site, term)) ? word : []));
}

const isAbout = (source: SourceRecord, products: string[]): boolean =>
  termsOf(`${source.site ?? ''} ${domainOf(source)} ${source.title}`).some((term) =>
    products.some((product) => isSameName(product, term)),
  );

const versionOf = ({ site = '', url }: SourceRecord): string | undefined =>
  (VERSION_IN_NAME.exec(site) ?? VERSION_IN_PATH.exec(URL.parse(url)?.pathname ?? ''))?.[1];

/** "3.2" is "3.2.25", and not "3.20". */
const isSameVersion = (a: string, b: string): boolean => `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);

/** Leaves out a site's pages for other versions, where it has pages for one that the text names. */
function keepToVersion(sources: SourceRecord[], text: string): SourceRecord[] {
  const named = [...text.matchAll(WORD_WITH_VERSION)].map(([, word = '', version = '']) => ({
    product: termsOf(word)[0] ?? '',
    version,
  }));
  const fits = (source: SourceRecord) =>
    named.some(
      ({ product, version }) =>
        siteTerms(source).some((site) => isSameName(site, product)) && isSameVersion(version, versionOf(source) ?? ''),
    );
  const covered = new Set(sources.filter(fits).flatMap(siteTerms));
  return sources.filter(
    (source) => fits(source) || !versionOf(source) || !siteTerms(source).some((site) => covered.has(site)),
  );
}

/** The sources that are about a product and version that the text names. All of them, where it names none. */
export function keepToProduct(sources: SourceRecord[], text: string): SourceRecord[] {
  const products = namedProducts(text, sources).flatMap((word) => termsOf(word).slice(0, 1));
  if (products.length === 0) return sources;
  return keepToVersion(
    sources.filter((source) => isAbout(source, products)),
    text,
  );
}
