import type { Column } from '../table.ts';
import { formatNamed } from './fields.ts';

const QUANTITY =
  /\b(number|count|total|amount|headcount|employees|population|price|cost|fee|revenue|funding|valuation|salary|year|age|area|height|length|weight|capacity|rate|percent|percentage|rating|score|stars)\b|[%$€£]/;

/** The first that fits decides. */
const KINDS: [RegExp, Partial<Column>][] = [
  [/^(whether|if|is|are|has|have|does|can|supports|offers) |\?$/, { type: 'boolean' }],
  [/\b(url|website|web site|homepage|link)\b/, { format: formatNamed('url') }],
  [/\be-?mail\b/, { format: formatNamed('email') }],
  [/\b(date|deadline)\b/, { format: formatNamed('date') }],
  [/\b(phone|telephone|fax|version|serial|registration|code|id|name|model|range)\b/, {}],
  [QUANTITY, { type: 'number' }],
];

/** The words of a name, however it joins them. */
export const wordsOfName = (name: string): string =>
  name
    .replace(/(?<=\p{Ll})(?=\p{Lu})|[\s_]+/gu, ' ')
    .trim()
    .toLowerCase();

export const textColumn = (name: string, description = ''): Column => ({
  name,
  description,
  type: 'string',
  isArray: false,
  isPrimary: false,
  required: false,
  format: null,
});

/** A column whose type is told by the English words for it. Text is the safe choice when they tell nothing. */
export function guessColumn(name: string, description = ''): Column {
  const words = wordsOfName(description || name);
  return { ...textColumn(name, description), ...KINDS.find(([pattern]) => pattern.test(words))?.[1] };
}

export const asKey = (column: Column): Column => ({ ...column, isPrimary: true, required: true });
