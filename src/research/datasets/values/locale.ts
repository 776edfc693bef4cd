import type { ParsedDocument } from '../../../documents/document.ts';
import { detectLanguage } from '../../../text/language.ts';

/** How a language writes figures. What it leaves open is undefined. */
export interface Conventions {
  /** The two-letter code, without a region. */
  language: string;
  decimalMark?: string;
  dayFirst?: boolean;
}

const known = new Map<string, Conventions>();
const MOST_KNOWN = 500;

function lookUp(tag: string): Conventions {
  const [, code, region] = /^([a-z]{2,3})(?:[-_]([a-z]{2}))?\b/i.exec(tag) ?? [];
  const [locale] = code ? Intl.NumberFormat.supportedLocalesOf(region ? `${code}-${region}` : code) : [];
  if (!locale || !code) return { language: 'und' };
  const language = code.toLowerCase();
  const decimalMark = new Intl.NumberFormat(locale, { numberingSystem: 'latn' }).format(1.5).charAt(1);
  const order = new Intl.DateTimeFormat(locale).formatToParts(0).filter(({ type }) => type !== 'literal');
  // English is written both ways, and a language that puts the year first says nothing of a date that ends in it.
  const isOpen = (language === 'en' && !region) || order[0]?.type === 'year';
  return { language, decimalMark, dayFirst: isOpen ? undefined : order[0]?.type === 'day' };
}

/** For a tag such as "de" or "en-GB". Pages declare all sorts of things, so any text is taken. */
export function conventionsOf(tag: string): Conventions {
  const conventions = known.get(tag) ?? lookUp(tag);
  if (known.size < MOST_KNOWN) known.set(tag, conventions);
  return conventions;
}

type Written = Pick<ParsedDocument, 'text' | 'language'>;
const detected = new WeakMap<Written, string>();

/** The language by which a document's figures and dates are read: the one that it declares, or else its text's. */
export function languageOf(document: Written): string {
  const language = document.language || (detected.get(document) ?? detectLanguage(document.text));
  detected.set(document, language);
  return language;
}
