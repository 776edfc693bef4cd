import { splitSentences } from '../../text/sentences.ts';
import { analyzerFor } from '../../text/terms.ts';
import type { Span } from '../../text/words.ts';
import type { Text } from './fault.ts';
import { findNumerals, withPlainDigits } from './numbers.ts';

/** A sentence of the source, with the terms of the statement that it holds. */
export interface Match extends Span {
  shared: Set<string>;
}

export interface Deciding {
  /** The most telling first. */
  sentences: Match[];
  /** The share of the statement's terms that they hold between them. */
  coverage: number;
  /** The sentence that says all that the statement does, leaving figures aside. */
  twin?: Span;
}

const MOST_SENTENCES = 4;
const FIGURE = '#';

/** Stems, with each figure as its value, so that "1.2 million" finds "1,200,000". */
function termsOf(written: string, language: string): string[] {
  const text = withPlainDigits(written);
  const numerals = findNumerals(text, language);
  const between = [0, ...numerals.map(({ end }) => end)].map((from, at) => text.slice(from, numerals[at]?.start));
  return [
    ...analyzerFor(language).stems(between.join(' ')),
    ...numerals.map(({ values, digits }) => FIGURE + (values[0]?.toPrecision(12) ?? digits)),
  ];
}

/** Picks, again and again, the sentence that adds most to what is covered. One pass over the source for each. */
export function findDeciding({ text, language }: Text, source: string): Deciding {
  const wanted = new Set(termsOf(text, language));
  const matches = splitSentences(source).flatMap((span): Match[] => {
    const shared = new Set(termsOf(source.slice(span.start, span.end), language).filter((term) => wanted.has(term)));
    return shared.size > 0 ? [{ ...span, shared }] : [];
  });
  const left = new Set(wanted);
  const sentences: Match[] = [];
  while (sentences.length < MOST_SENTENCES) {
    let best: Match | undefined;
    let most = 1;
    for (const match of matches) {
      // Of two that add as much, the one closer to the whole statement wins.
      const gain = [...match.shared].filter((term) => left.has(term)).length + match.shared.size / (wanted.size + 1);
      if (gain > most) [best, most] = [match, gain];
    }
    if (!best) break;
    sentences.push(best);
    for (const term of best.shared) left.delete(term);
  }
  const words = [...wanted].filter((term) => !term.startsWith(FIGURE));
  const twins = words.length > 1 ? matches.filter(({ shared }) => words.every((word) => shared.has(word))) : [];
  return {
    sentences,
    coverage: wanted.size === 0 ? 0 : 1 - left.size / wanted.size,
    twin: twins.reduce((best, next) => (best && best.shared.size >= next.shared.size ? best : next), twins[0]),
  };
}

/** Whether the evidence has the statement's very wording on both sides of a word, and another word between. */
export function swapsAWord({ text, language }: Text, evidence: string): boolean {
  const { stems } = analyzerFor(language);
  const [said, known] = [stems(text), stems(evidence)];
  const slotOf = (terms: string[], at: number) => `${terms[at - 1]} ${terms[at + 1]}`;
  const isOwn = (term: string, others: string[]) => !others.includes(term) && !/\d/.test(term);
  const slots = new Set(known.flatMap((term, at) => (isOwn(term, said) ? [slotOf(known, at)] : [])));
  return said.some((term, at) => isOwn(term, known) && slots.has(slotOf(said, at)));
}
