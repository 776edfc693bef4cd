import { overlap, type Span } from '../../../text/words.ts';
import type { Pointer } from '../../state.ts';
import { voiceOf } from '../../state.ts';
import { coverage, merge, namesOf } from './ask.ts';
import type { Candidate, Pool, Sentence } from './candidates.ts';
import { NEGATION } from './english.ts';

const SAME_POINT = 0.5;
const SAME_WORDS = 0.75;
const ON_THE_POINT = 0.35;
const MOST_RIVALS = 2;

export const pointerTo = ({ passage }: Candidate, { start, end }: Span): Pointer => ({
  sourceId: passage.sourceId,
  start: passage.start + start,
  end: passage.start + end,
});

/** Reference entries are worded alike, and only their headings, such as `max_size`, say what each is about. */
const isIdentifier = (heading: string) => /\w[_(]|^--?\w/.test(heading);

function figuresOf({ text }: Sentence): { years: string[]; amounts: string[] } {
  const figures = (text.match(/\d+(?:[.,]\d+)*/g) ?? []).map((figure) => figure.replace(/,(?=\d{3})|\.0+$/g, ''));
  const isYear = (figure: string) => /^(1\d|20)\d\d$/.test(figure);
  return { years: figures.filter(isYear), amounts: figures.filter((figure) => !isYear(figure)) };
}

/** Each has a figure that the other lacks. One that only says more does not differ. */
const differ = (a: string[], b: string[]) => a.some((it) => !b.includes(it)) && b.some((it) => !a.includes(it));

function relationOf(ours: Sentence, theirs: Sentence): 'agrees' | 'opposes' | undefined {
  const likeness = overlap(ours.words, theirs.words);
  if (likeness < SAME_POINT) return undefined;
  const [a, b] = [figuresOf(ours), figuresOf(theirs)];
  const [otherYear, otherAmount] = [differ(a.years, b.years), differ(a.amounts, b.amounts)];
  // Another figure for another year is news, not a conflict.
  if (otherYear && a.amounts.length + b.amounts.length > 0) return undefined;
  if (otherYear || otherAmount) return 'opposes';
  if (NEGATION.test(ours.text) !== NEGATION.test(theirs.text)) return likeness >= SAME_WORDS ? 'opposes' : undefined;
  const confirmsFigures = [...a.years, ...a.amounts].every((figure) => [...b.years, ...b.amounts].includes(figure));
  // The very same sentence was copied, and confirms nothing.
  const saysEnough = a.years.length + a.amounts.length > 0 || likeness >= SAME_WORDS;
  return confirmsFigures && saysEnough && ours.text !== theirs.text ? 'agrees' : undefined;
}

/** Sentences of independent sources that make the same point as a quote: with the same figures, or with others. */
export function rivalsOf(candidate: Candidate, quote: Span, pool: Pool): { agreeing: Pointer[]; opposing: Pointer[] } {
  const { analyzer, named } = pool.ask;
  const found = { agrees: new Map<string, Pointer>(), opposes: new Map<string, Pointer>() };
  const knows = (it: Candidate, sentence: Sentence) =>
    new Set([...sentence.terms.map(({ stem }) => stem), ...analyzer.stems(it.source.title)]);
  // "The default is three" says nothing alone: only what bears on the question can agree or disagree about it.
  const answers = (it: Candidate, sentence: Sentence) =>
    sentence.form === 'statement' &&
    sentence.matches.size >= 2 &&
    coverage(pool.weights, merge(it.framing, sentence.matches)) >= ON_THE_POINT;
  const namesIn = (sentence: Sentence) =>
    namesOf(sentence.text, analyzer.language, () => true).flatMap(({ text }) => analyzer.stems(text));

  for (const ours of candidate.sentences.filter(({ start, end }) => start >= quote.start && end <= quote.end)) {
    if (!answers(candidate, ours)) continue;
    for (const other of pool.candidates.filter(({ source }) => voiceOf(source) !== voiceOf(candidate.source))) {
      for (const theirs of other.sentences) {
        const relation = relationOf(ours, theirs);
        if (!relation || !answers(other, theirs)) continue;
        // Like sentences about different things neither agree nor disagree.
        const [weKnow, theyKnow] = [knows(candidate, ours), knows(other, theirs)];
        const isSameSubject =
          [...namesIn(ours), ...namesIn(theirs)].every((stem) => weKnow.has(stem) && theyKnow.has(stem)) &&
          [...named].every((stem) => weKnow.has(stem) === theyKnow.has(stem));
        const isSameEntry =
          [candidate, other].every(({ passage }) => !passage.headings.some(isIdentifier)) ||
          candidate.passage.headings.at(-1) === other.passage.headings.at(-1);
        if (isSameSubject && isSameEntry) found[relation].set(voiceOf(other.source), pointerTo(other, theirs));
      }
    }
  }
  return {
    agreeing: [...found.agrees.values()].slice(0, MOST_RIVALS),
    opposing: [...found.opposes.values()].slice(0, MOST_RIVALS),
  };
}
