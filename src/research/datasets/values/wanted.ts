import { type Unit, unitAt } from '../../checks/units.ts';
import type { Column } from '../table.ts';
import { currencyIn, periodIn } from './money.ts';

/** How a column's name, or a label in a document, says that its figures are counted. */
export interface Measure {
  unit?: Unit;
  currency?: string;
  period?: string;
  /** 1,000,000 for "in millions". */
  scale: number;
}

/** What a column asks for, beyond its type. */
export interface Wanted extends Measure {
  kind: 'number' | 'year' | 'date' | 'boolean' | 'url' | 'email' | 'text';
  isPrice: boolean;
}

const SCALES: [RegExp, number][] = [
  [/\b(?:billions?|bn)\b|\p{Sc} ?b\b/iu, 1e9],
  [/\b(?:millions?|mn|mio)\b|(?:\p{Sc}|\b(?:usd|eur|gbp)) ?m\b/iu, 1e6],
  [/\bthousands?\b|['’(]000s?\b/i, 1e3],
];
const EVENT = /\b(?:founded|established|born|died|released|launched|published|opened|incorporated)$/;

/** "annualRevenue_usd" as "annual revenue usd". */
export const spelledOut = (name: string): string =>
  name
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .replaceAll('_', ' ')
    .toLowerCase();

/** A unit stands in brackets, after "in", or last. Elsewhere its word means something else, as in "second language". */
function unitIn(text: string): Unit | undefined {
  const places = [...text.matchAll(/\(|\bin |, | (?=(?:sq |square )?\S+$)/g)];
  return places
    .filter(({ index }) => !/\b(?:per|a|each|the|of)$/.test(text.slice(0, index)))
    .map(({ 0: lead, index }) => unitAt(text.slice(index + lead.length).replace('²', '2'), { start: 0, end: 0 }))
    .find(Boolean);
}

export function measureOf(label: string): Measure {
  const isRate = /\bper (?:thousand|million)/i.test(label);
  const scale = isRate ? 1 : (SCALES.find(([words]) => words.test(label))?.[1] ?? 1);
  const currency = currencyIn(label);
  return { unit: currency ? undefined : unitIn(label), currency, period: periodIn(label), scale };
}

function kindOf({ type, format }: Column, name: string, description: string): Wanted['kind'] {
  if (type === 'boolean') return 'boolean';
  const isYear = /^year\b|(?<!\b(?:per|a)) year$/.test(name) || /^(?:the )?year\b/.test(description);
  if (type === 'number') return isYear || EVENT.test(name) ? 'year' : 'number';
  const declared = `${name} ${format ?? ''}`;
  if (/\be-?mail\b/i.test(declared)) return 'email';
  if (/\b(?:ur[li]|website|homepage|link)s?\b/i.test(declared)) return 'url';
  if (/\bdates?\b|8601|yyyy-/i.test(declared) || /^(?:the )?date\b/.test(description)) return 'date';
  if (isYear) return 'year';
  return EVENT.test(name) && !/\b(?:where|place|city|country)\b/.test(description) ? 'date' : 'text';
}

const known = new WeakMap<Column, Wanted>();

export function wantedBy(column: Column): Wanted {
  const cached = known.get(column);
  if (cached) return cached;
  const [name, description] = [spelledOut(column.name), column.description.toLowerCase()];
  const [named, described] = [measureOf(name), measureOf(column.description)];
  const isPrice = /\b(?:pric(?:e|es|ing)|costs?|fees?)\b/.test(`${name} ${description}`);
  const wanted = {
    kind: kindOf(column, name, description),
    isPrice,
    unit: described.unit ?? named.unit,
    currency: named.currency ?? described.currency,
    period: isPrice ? (named.period ?? described.period) : undefined,
    scale: Math.max(named.scale, described.scale),
  };
  known.set(column, wanted);
  return wanted;
}
