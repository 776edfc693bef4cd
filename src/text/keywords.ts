import { analyzerFor } from './terms.ts';
import { fold, foldedWords, isUnspaced } from './words.ts';

const SHORTEST_STEM = 4;

/** What finds each of a query's words in folded text, also with another ending. */
export function keywordPatterns(query: string): RegExp[] {
  const terms = analyzerFor('en').terms(query);
  const words = terms.length > 0 ? terms.map(({ text, stem }) => sharedStart(fold(text), stem)) : foldedWords(query);
  return [...new Set(words)].map(patternFor);
}

/** A stem need not be how its word begins, as with "policy" and "polici". */
function sharedStart(word: string, stem: string): string {
  let length = stem.length;
  while (!word.startsWith(stem.slice(0, length))) length -= 1;
  return length < SHORTEST_STEM ? word : word.slice(0, length);
}

function patternFor(word: string): RegExp {
  // Folding can bring in punctuation, as from a digit in brackets.
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  // These scripts put no space between words, or join particles and articles to them.
  if (isUnspaced(word) || /[\p{sc=Hangul}\p{sc=Arabic}\p{sc=Hebrew}]/u.test(word)) return new RegExp(literal, 'u');
  // A Latin name in Chinese text follows a letter, and still starts a word.
  const letter = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}]';
  const isWhole = word.length < SHORTEST_STEM || /\d$/.test(word);
  return new RegExp(`(?<!${letter})${literal}${isWhole ? `s?(?!${letter})` : ''}`, 'u');
}
