import { phraseKey } from '../../../text/words.ts';
import type { Typed } from '../table.ts';

const TERMS = ['currency', 'unit', 'period'] as const;

/** Whether one text only adds detail to another: after its end, or in further parts of an address. */
const extendsText = (longer: string, shorter: string): boolean =>
  longer
    .split(',')
    .some((_, at, parts) => `${phraseKey(parts.slice(at).join(','))} `.startsWith(`${phraseKey(shorter)} `));

/** "Lyon" agrees with "Lyon, France", and "1998" with "1998-05-04". "York" does not agree with "New York". */
export function agree(a: Typed, b: Typed): boolean {
  if (TERMS.some((term) => a[term] && b[term] && a[term] !== b[term])) return false;
  if (typeof a.value !== 'string' || typeof b.value !== 'string')
    return JSON.stringify(a.value) === JSON.stringify(b.value);
  return extendsText(a.value, b.value) || extendsText(b.value, a.value);
}
