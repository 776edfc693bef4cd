import { findNames, type Name } from '../../../text/names.ts';
import { splitSentences } from '../../../text/sentences.ts';
import { type Analyzer, analyzerFor, type Term } from '../../../text/terms.ts';
import type { Question } from '../../state.ts';
import {
  type AnswerKind,
  answerKindOf,
  OPENS_A_REQUEST,
  REFERS_BACK,
  RELATED_WORDS,
  REQUEST_WORDS,
} from './english.ts';
import { TERM } from './weights.ts';

/** A question, taken apart. */
export interface Ask {
  question: Question;
  analyzer: Analyzer;
  kind: AnswerKind;
  names: Name[];
  /** The question's own terms, in order. */
  terms: Term[];
  /** The stems that are part of a name. */
  named: Set<string>;
  /** How much each stem, and each pair of neighbouring stems, matters. */
  weights: Map<string, number>;
  /** Long stems by their first letters, which a misspelt or differently derived word still has. */
  byOpening: Map<string, string>;
}

/** How well a text has each stem and pair of an ask, from 0 to 1. What it lacks is absent. */
export type Matches = Map<string, number>;

const OPENING_LETTERS = 7;

const english = analyzerFor('en');
const REQUEST_STEMS = new Set(english.stems(REQUEST_WORDS));
const RELATED_STEMS = new Map(
  RELATED_WORDS.map((line) => english.stems(line)).flatMap((stems) => stems.map((stem) => [stem, stems] as const)),
);

export const relatedStems = (stem: string): string[] => RELATED_STEMS.get(stem) ?? [];
export const isRequestWord = (stem: string): boolean => REQUEST_STEMS.has(stem);
/** "Map" opens a request, and "map" is a subject. */
const isCommand = ({ text }: Term): boolean => /^\p{Lu}/u.test(text) && OPENS_A_REQUEST.test(text);
export const isPair = (key: string): boolean => key.includes(' ');

export function namesOf(text: string, language: string, mayOpen?: (word: string) => boolean): Name[] {
  return splitSentences(text).flatMap(({ start, end }) =>
    findNames(text.slice(start, end), language, mayOpen).map((name) => ({
      ...name,
      start: start + name.start,
      end: start + name.end,
    })),
  );
}

/** Names from code, such as `max_size` and `--dry-run`. */
const identifiersIn = (text: string): Name[] =>
  [...text.matchAll(/\b[a-z]+(?:_[a-z\d]+)+\b|(?<=\s--)[a-z][a-z-]+/g)].map(({ 0: name, index }) => ({
    text: name,
    start: index,
    end: index + name.length,
  }));

/** In every language, longer words tend to be rarer. */
const lengthWeight = (word: string): number => 1 + TERM.length * Math.min(1, Math.max(0, word.length - 4) / 8);

export function analyse(question: Question, language: string): Ask {
  const analyzer = analyzerFor(language);
  const { text, context, subject } = question;
  const names = subject
    ? [{ text: subject, start: 0, end: subject.length }]
    : [...namesOf(text, language), ...identifiersIn(text)];
  const named = new Set(names.flatMap((name) => analyzer.stems(name.text)));
  const termsOf = (words: string) => analyzer.terms(words).filter((term) => named.has(term.stem) || !isCommand(term));
  const terms = termsOf(text);
  const weights = new Map<string, number>();

  function weigh(sequence: Term[], share: number): void {
    const weightOf = ({ stem, text: word }: Term) =>
      share * (named.has(stem) ? TERM.name : isRequestWord(stem) ? TERM.requestWord : lengthWeight(word));
    for (const [at, term] of sequence.entries()) {
      const next = sequence[at + 1];
      weights.set(term.stem, weightOf(term));
      if (next && next.start - term.end <= 4)
        weights.set(`${term.stem} ${next.stem}`, TERM.pair * Math.min(weightOf(term), weightOf(next)));
    }
  }
  // A long context must not drown the question.
  const background = termsOf(context).slice(0, 40);
  const leansOnContext = terms.length < 3 || REFERS_BACK.test(text);
  const ofQuestion = leansOnContext ? TERM.contextReferredTo : TERM.context;
  const contextShare = subject ? TERM.contextOfSubject : ofQuestion;
  weigh(background, Math.min(0.6, (contextShare * Math.max(4, terms.length)) / background.length));
  weigh(terms, 1);

  const kind = subject
    ? 'survey'
    : (answerKindOf(text) ?? (names.some((name) => /\p{Ll}/u.test(name.text)) ? 'fact' : 'survey'));
  const long = terms.filter(({ stem }) => stem.length > OPENING_LETTERS && !named.has(stem));
  const byOpening = new Map(long.map(({ stem }) => [stem.slice(0, OPENING_LETTERS), stem]));
  return { question, analyzer, kind, names, terms, named, weights, byOpening };
}

export function match({ weights, named, byOpening }: Ask, stems: string[]): Matches {
  const matches: Matches = new Map();
  let previous = '';
  for (const stem of stems) {
    if (weights.has(stem)) {
      const strength = matches.get(stem) ?? 0;
      if (weights.has(`${previous} ${stem}`)) matches.set(`${previous} ${stem}`, 1);
      matches.set(stem, strength < TERM.once ? TERM.once : Math.min(1, strength + (1 - TERM.once) / 2));
    }
    previous = stem;
    const alike = byOpening.get(stem.slice(0, OPENING_LETTERS));
    for (const other of alike ? [alike] : relatedStems(stem)) {
      if (weights.has(other) && !named.has(other) && !matches.has(other)) matches.set(other, TERM.related);
    }
  }
  return matches;
}

/** The share of the weight that the matches have, beyond what is covered already. */
export function coverage(weights: Map<string, number>, matches: Matches, covered?: Matches): number {
  let [found, all] = [0, 0];
  for (const weight of weights.values()) all += weight;
  for (const [key, strength] of matches)
    found += (weights.get(key) ?? 0) * Math.max(0, strength - (covered?.get(key) ?? 0));
  return all === 0 ? 0 : found / all;
}

export function merge(...all: Matches[]): Matches {
  const merged: Matches = new Map();
  for (const matches of all) {
    for (const [key, strength] of matches) merged.set(key, Math.max(strength, merged.get(key) ?? 0));
  }
  return merged;
}

/** The ask's weights, lowered for what most of the texts have: that cannot tell them apart. */
export function weighAmong(ask: Ask, texts: Matches[]): Map<string, number> {
  const rarity = (key: string) => {
    const count = texts.filter((matches) => matches.has(key)).length;
    return Math.log(1 + (texts.length + 1) / (count + 1)) / Math.log(texts.length + 2);
  };
  // The more texts there are, the more their counts can be trusted.
  const trust = TERM.rarity + (TERM.rarityAmongMany - TERM.rarity) * Math.min(1, Math.max(0, texts.length - 30) / 60);
  return new Map([...ask.weights].map(([key, weight]) => [key, weight * (1 - trust + trust * rarity(key))]));
}
