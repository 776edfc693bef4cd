import { foldedWords } from './words.ts';

const SHINGLE_WORDS = 4;
const SKETCH_SIZE = 32;

/** FNV-1a. */
function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at += 1) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value >>> 0;
}

/** The smallest hashes of a text's four-word runs: a sample from which the overlap of two texts can be estimated. */
export function fingerprint(text: string): number[] {
  const words = foldedWords(text);
  const hashes = new Set<number>();
  for (let at = 0; at < Math.max(1, words.length - SHINGLE_WORDS + 1); at += 1) {
    hashes.add(hash(words.slice(at, at + SHINGLE_WORDS).join(' ')));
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
