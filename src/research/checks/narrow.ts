import { type Span, splitWords } from '../../text/words.ts';

/** The checks read this much in a moment. A source that is no longer is read whole. */
const LONGEST_READ = 60_000;
const PART_LENGTH = 1500;
const PARTS_KEPT = 20;
/** The start of a word stands in for its stem, as stemming a whole book is what takes the time. */
const WORD_START = 5;

export interface Narrowed {
  text: string;
  /** Where a sentence of `text` stands in the source. */
  inSource(span: Span): Span;
}

/** Parts that end with a sentence, where there is one near. */
function partsOf(source: string): Span[] {
  const parts: Span[] = [];
  for (let start = 0; start < source.length; ) {
    const from = start + PART_LENGTH;
    const ahead = source.slice(from, from + PART_LENGTH);
    const stop = [/\n|(?<=\S{4}[.!?])\s(?!\p{Ll})|[。！？]/u, /\s/]
      .map((mark) => ahead.search(mark))
      .find((at) => at >= 0);
    const end = Math.min(source.length, from + (stop ?? 0) + 1);
    parts.push({ start, end });
    start = end;
  }
  return parts;
}

/** The opening of a very long source, and the parts that hold most of a statement's rarer words. */
export function narrow(statement: string, source: string): Narrowed {
  if (source.length <= LONGEST_READ) return { text: source, inSource: ({ start, end }) => ({ start, end }) };
  const parts = partsOf(source).map((span) => ({
    ...span,
    lower: source.slice(span.start, span.end).toLowerCase(),
    score: span.start === 0 ? Number.MAX_VALUE : 0,
  }));
  for (const word of new Set(splitWords(statement).map(({ text }) => text.toLowerCase().slice(0, WORD_START)))) {
    const holders = parts.filter(({ lower }) => lower.includes(word));
    for (const part of holders) part.score += Math.log(1 + parts.length / holders.length);
  }
  const best = new Set(parts.toSorted((a, b) => b.score - a.score).slice(0, PARTS_KEPT));

  let text = '';
  const places: { at: number; shift: number }[] = [];
  for (const { start, end } of parts.filter((part) => best.has(part))) {
    places.push({ at: text.length, shift: start - text.length });
    // A line feed ends a sentence, so none runs from one part into another.
    text += `${source.slice(start, end)}\n`;
  }
  return {
    text,
    inSource({ start, end }) {
      const shift = places.findLast(({ at }) => at <= start)?.shift ?? 0;
      return { start: start + shift, end: end + shift };
    },
  };
}
