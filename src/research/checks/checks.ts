import { foldedWords, type Span } from '../../text/words.ts';
import type { Verdict } from '../results.ts';
import type { Fault } from './fault.ts';
import { findFaults } from './faults.ts';

export { type Fault, findFaults };

export interface CodeCheck {
  verdict: Exclude<Verdict, 'unchecked'>;
  /** The spans of the source that decide it, the most telling first. */
  spans: Span[];
  faults: Fault[];
}

/** What a source says of a statement, by checks in code alone. */
export function checkAgainst(statement: string, source: string): CodeCheck {
  const faults = findFaults(statement, source);
  const words = new Set(foldedWords(source));
  const isCovered = foldedWords(statement).every((word) => words.has(word));
  return { verdict: isCovered && faults.length === 0 ? 'supported' : 'unsupported', spans: [], faults };
}
