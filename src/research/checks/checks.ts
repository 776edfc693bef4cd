import { foldedWords, type Span } from '../../text/words.ts';
import type { Verdict } from '../results.ts';

/** Something that a statement has and its evidence does not bear out. */
export interface Fault {
  kind: 'figure' | 'unit' | 'date' | 'name' | 'quotation' | 'address' | 'negation' | 'hedge';
  /** One sentence for the user. */
  message: string;
}

export interface CodeCheck {
  verdict: Exclude<Verdict, 'unchecked'>;
  /** The spans of the source that decide it, the most telling first. */
  spans: Span[];
  faults: Fault[];
}

/** The hard faults of a statement against the text that it cites. A paraphrase or a translation has none. */
export function findFaults(statement: string, evidence: string): Fault[] {
  const lacking = (pattern: RegExp) => (statement.match(pattern) ?? []).filter((part) => !evidence.includes(part));
  return [
    ...lacking(/https?:\/\/\S+/g).map(
      (): Fault => ({ kind: 'address', message: 'It gives an address that its evidence lacks.' }),
    ),
    ...lacking(/\d+(?:[.,]\d+)*/g).map(
      (figure): Fault => ({ kind: 'figure', message: `Its evidence lacks the figure ${figure}.` }),
    ),
  ];
}

/** What a source says of a statement, by checks in code alone. */
export function checkAgainst(statement: string, source: string): CodeCheck {
  const faults = findFaults(statement, source);
  const words = new Set(foldedWords(source));
  const isCovered = foldedWords(statement).every((word) => words.has(word));
  return { verdict: isCovered && faults.length === 0 ? 'supported' : 'unsupported', spans: [], faults };
}
