import { foldedWords } from './words.ts';

const SHINGLE_WORDS = 4;
const SKETCH_SIZE = 32;
const SPACE = 0x20;

const mix = (value: number, code: number): number => Math.imul(value ^ code, 0x01000193);

/** FNV-1a of the words with spaces between them. Joining them first would take most of the time. */
function hash(words: string[], from: number): number {
  let value = 0x811c9dc5;
  for (let place = from; place < Math.min(from + SHINGLE_WORDS, words.length); place += 1) {
    const word = words[place] ?? '';
    if (place > from) value = mix(value, SPACE);
    for (let at = 0; at < word.length; at += 1) value = mix(value, word.charCodeAt(at));
  }
  return value >>> 0;
}

/** The smallest hashes of a text's four-word runs: a sample from which the overlap of two texts can be estimated. */
export function fingerprint(text: string): number[] {
  const words = foldedWords(text);
  const hashes = new Set<number>();
  for (let at = 0; at < Math.max(1, words.length - SHINGLE_WORDS + 1); at += 1) {
    hashes.add(hash(words, at));
  }
  return [...Uint32Array.from(hashes).sort().subarray(0, SKETCH_SIZE)];
}

/** The estimated share of four-word runs that two texts have in common, from 0 to 1. */
export function resemblance(a: number[], b: number[]): number {
  let [left, right, shared, seen] = [0, 0, 0, 0];
  for (; seen < SKETCH_SIZE && (left < a.length || right < b.length); seen += 1) {
    const [x, y] = [a[left] ?? Infinity, b[right] ?? Infinity];
    if (x === y) shared += 1;
    if (x <= y) left += 1;
    if (y <= x) right += 1;
  }
  return seen === 0 ? 0 : shared / seen;
}
