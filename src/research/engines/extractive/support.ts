import { coverage, isPair, isRequestWord, merge } from './ask.ts';
import type { Pool } from './candidates.ts';
import type { Choice } from './choice.ts';
import { fitOf } from './fit.ts';
import { BAR } from './weights.ts';

/**
 * How far the best of the choices, with the one that led to it, clears the bar for being about the question: 1 is the bar.
 * A page on another subject shares a few scattered words with any long question, but seldom its names or its phrases.
 */
export function support(pool: Pool, chosen: Choice[]): number {
  const { weights, ask } = pool;
  const words = new Map([...weights].filter(([key]) => !isPair(key)));
  const telling = [...words.keys()].filter((stem) => !isRequestWord(stem)).length;
  const bar = Math.max(BAR.longest, BAR.shortest - BAR.perTerm * telling);
  // A thing to compare, or a coined name such as "PostgreSQL", is in no title by chance.
  const telltale = ask.names
    .filter(({ text }) => text === ask.question.subject || /\p{Ll}\p{Lu}/u.test(text))
    .flatMap(({ text }) => ask.analyzer.stems(text));
  const shares = chosen.slice(0, 5).map(({ candidate, via }) => {
    const keys = [...merge(candidate.matches, via?.from.candidate.matches ?? new Map()).keys()];
    const phrases = keys.filter((key) => isPair(key) && !key.split(' ').some(isRequestWord)).length;
    const share = coverage(words, new Map(keys.map((key) => [key, 1]))) + BAR.perPhrase * Math.min(3, phrases);
    const isTitledSo =
      (telltale.length > 0 && telltale.every((stem) => candidate.framing.has(stem))) ||
      fitOf(ask, candidate.source.title) === 1;
    return Math.max(share / bar, Number(isTitledSo), ask.kind === 'survey' ? 0 : candidate.aboutness * 2);
  });
  return Math.max(0, ...shares);
}
