export interface Span {
  start: number;
  end: number;
}

export interface Word extends Span {
  text: string;
}

const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;
const ASCII_WORD = /[A-Za-z0-9]+/g;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const ASCII = /^[\t\n -~]*$/;
/** The segmenter's time grows with the square of its input. */
const LONGEST_RUN = 200;

const segmenter = new Intl.Segmenter('und', { granularity: 'word' });

export const isUnspaced = (text: string): boolean => UNSPACED.test(text);

/** The words of a text in any script, with their offsets. */
export function splitWords(text: string): Word[] {
  const words: Word[] = [];
  // Unicode's classes are slow, and most texts need none.
  const isAscii = ASCII.test(text);
  for (const { 0: run, index } of text.matchAll(isAscii ? ASCII_WORD : WORD)) {
    if (isAscii || !isUnspaced(run)) {
      words.push({ text: run, start: index, end: index + run.length });
      continue;
    }
    for (let from = 0; from < run.length; from += LONGEST_RUN) {
      for (const part of segmenter.segment(run.slice(from, from + LONGEST_RUN))) {
        const start = index + from + part.index;
        words.push({ text: part.segment, start, end: start + part.segment.length });
      }
    }
  }
  return words;
}

/** Lower case without accents, for comparing. Marks that are part of a letter, as in Thai or kana, stay. */
export function fold(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase();
}

export const foldedWords = (text: string): string[] =>
  ASCII.test(text) ? (text.toLowerCase().match(ASCII_WORD) ?? []) : splitWords(text).map((word) => fold(word.text));

/** The same words in the same order give the same key, whatever their case, accents and punctuation. */
export const phraseKey = (text: string): string => foldedWords(text).join(' ');

/** Whether one phrase key holds another, word for word. */
export const holdsPhrase = (whole: string, part: string): boolean => part !== '' && ` ${whole} `.includes(` ${part} `);

export const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** The share of all items that both sets have. */
export function overlap<Item>(a: ReadonlySet<Item>, b: ReadonlySet<Item>): number {
  let shared = 0;
  for (const item of a) if (b.has(item)) shared += 1;
  return shared === 0 ? 0 : shared / (a.size + b.size - shared);
}
