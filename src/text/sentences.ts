import type { Span } from './words.ts';

// Intl.Segmenter breaks after every abbreviation, and takes quadratic time on long text.
// A run of marks is tried from its first one only, for the same reason.
const ENDING =
  /(?<![.!?])[.!?]+["'”’)\]]*(?=\s)|(?<=\p{Ll}{3}|[)\]])\.+(?=\p{Lu}\p{Ll}+ \p{L})|[。！？।؟]+[」』”’）]*|\n/gu;
const ABBREVIATION =
  /(?:^|[^\p{L}\p{N}])(?:\p{L}|mrs?|ms|dr|prof|sr|jr|st|mt|ft|gen|col|lt|sgt|capt|rev|hon|sen|gov|inc|ltd|co|corp|bros|nos?|nr|vol|figs?|eq|ref|pp|vs|al|cf|ca|approx|ph|bzw|op|dept|jan|feb|aug|sept?|oct|nov|dec)$/iu;
/** Text with no sentence marks, such as Thai, is cut at a space once it is this long. */
const LONGEST_SENTENCE = 700;

function isRealEnding(text: string, mark: string, at: number): boolean {
  if (!/^[.!?]/.test(mark)) return true;
  const after = text.slice(at + mark.length, at + mark.length + 4);
  if (/^\s*[\p{Ll},;:)]/u.test(after)) return false;
  return mark !== '.' || !ABBREVIATION.test(text.slice(Math.max(0, at - 8), at));
}

/** The sentences of a text, without the white space between them. A line feed always ends one. */
export function splitSentences(text: string): Span[] {
  const sentences: Span[] = [];
  let start = 0;

  function close(end: number): void {
    while (end - start > LONGEST_SENTENCE) {
      const head = text.slice(start, start + LONGEST_SENTENCE).replace(/[\ud800-\udbff]$/, '');
      const cut = [head.lastIndexOf('; '), head.lastIndexOf(', '), head.lastIndexOf(' ')].find((at) => at > 200);
      close(start + (cut === undefined ? head.length : cut + 1));
    }
    const piece = text.slice(start, end);
    const from = end - piece.trimStart().length;
    if (from < end) sentences.push({ start: from, end: start + piece.trimEnd().length });
    start = end;
  }

  for (const { 0: mark, index } of text.matchAll(ENDING)) {
    if (isRealEnding(text, mark, index)) close(index + mark.length);
  }
  close(text.length);
  return sentences;
}
