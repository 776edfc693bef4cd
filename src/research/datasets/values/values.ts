import { withPlainDigits } from '../../checks/numbers.ts';
import type { Column, Typed } from '../table.ts';
import { readDate, readYear } from './dates.ts';
import { type Conventions, conventionsOf } from './locale.ts';
import { readAmount } from './numbers.ts';
import { isBlank, readBoolean, readEmail, readText, readUrl, splitList, withoutFootnotes } from './text.ts';
import { measureOf, wantedBy } from './wanted.ts';

type Read = Omit<Typed, 'raw'>;

/** Longer text is prose, and not a value. */
const LONGEST_VALUE = 2000;

const only = (value: Read['value'] | undefined): Read | undefined => (value === undefined ? undefined : { value });

function readOne(text: string, column: Column, conventions: Conventions, label: string): Read | undefined {
  const wanted = wantedBy(column);
  const plain = withPlainDigits(text);
  const amount = () => readAmount(plain, wanted, conventions, measureOf(label));
  switch (wanted.kind) {
    case 'boolean':
      return only(readBoolean(text));
    case 'email':
      return only(readEmail(text));
    case 'url':
      return only(readUrl(text));
    case 'date':
      return only(readDate(plain, conventions));
    case 'year': {
      const year = readYear(plain, conventions);
      return only(year && column.type === 'number' ? Number(year) : year);
    }
    case 'number':
      return isBlank(text) ? undefined : amount();
    case 'text': {
      const value = readText(text);
      const price = wanted.isPrice ? amount() : undefined;
      if (!price) return wanted.period && /\d/.test(plain) ? undefined : only(value);
      return { ...price, value: column.type === 'object' ? { amount: price.value } : (value ?? text) };
    }
  }
}

/**
 * Reads `raw` as the column's type, or gives nothing where it would have to guess. `language` is that of the text,
 * with its region if known ("en-GB"). `label` is what the source calls the value, which may give its unit or scale.
 */
export function parseValue(raw: string, column: Column, language: string, label = ''): Typed | undefined {
  if (raw.length > LONGEST_VALUE) return undefined;
  const text = withoutFootnotes(raw);
  const conventions = conventionsOf(language);
  const parts = column.isArray ? splitList(text) : [text];
  const items = parts.flatMap((part) => readOne(part, column, conventions, label) ?? []);
  const [first] = items;
  if (!first) return undefined;
  if (!column.isArray) return { ...first, raw };
  return { ...first, value: [...new Set(items.map((item) => item.value))], raw };
}
