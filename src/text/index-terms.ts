import { analyzerFor } from './terms.ts';
import { fold, foldedWords } from './words.ts';

/**
 * The terms of the keyword indexes. A query is too short to tell its language, so each word is treated by its script
 * alone, the same way in a text as in a query.
 */

const UNSPACED_RUN = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+/gu;
const NOT_IN_WORD = /[^\p{L}\p{N}\p{M}]+/u;
const HUMP = /(?<=\p{Ll})(?=\p{Lu})/u;
const LATIN_WORD = /^[\p{sc=Latin}\p{N}]/u;
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:\+\+|#(?![\p{L}\d]))?/gu;

/** Where words end depends on their context, so such text is indexed by pairs of letters. A Han letter is also a word. */
function pairsOf(run: string): string[] {
  const letters = [...run];
  const singles = letters.filter((letter) => letters.length === 1 || /\p{sc=Han}/u.test(letter));
  return [...singles, ...letters.slice(1).map((letter, at) => letters[at] + letter)];
}

function stemsOf(word: string): string[] {
  // C, C++ and C# are three things.
  if (/[+#]$/.test(word)) return [fold(word)];
  return analyzerFor(LATIN_WORD.test(word) ? 'en' : 'und').stems(word);
}

/** The terms that carry meaning, with repeats. */
export function termsOf(text: string): string[] {
  const plain = text.normalize('NFKC');
  const runs = (plain.match(UNSPACED_RUN) ?? []).flatMap((run) => run.split(NOT_IN_WORD));
  const words = plain.replace(UNSPACED_RUN, ' ').match(WORD) ?? [];
  const parts = words.filter((word) => HUMP.test(word)).flatMap((name) => name.split(HUMP));
  return [...[...words, ...parts].flatMap(stemsOf), ...runs.flatMap(pairsOf)];
}

/** Words such as "will" and "who", which are indexed for a query that has no others. */
const commonWordsOf = (text: string): string[] =>
  foldedWords(text).filter((word) => LATIN_WORD.test(word) && stemsOf(word).length === 0);

export function indexEntryOf(text: string): { length: number; counts: string } {
  const terms = termsOf(text);
  // Marked, so that "the" does not pass for the stem of another word.
  const counts = new Map(commonWordsOf(text).map((word) => [`=${word}`, 1]));
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return { length: terms.length, counts: JSON.stringify(Object.fromEntries(counts)) };
}

export function queryTermsOf(query: string): string[] {
  const terms = termsOf(query);
  return [...new Set(terms.length > 0 ? terms : commonWordsOf(query).map((word) => `=${word}`))];
}
