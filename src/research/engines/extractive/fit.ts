import { splitWords } from '../../../text/words.ts';
import type { Question } from '../../state.ts';
import { type Ask, isRequestWord } from './ask.ts';
import { POINTS_ELSEWHERE, RELEASE_NOTES, WANTS_ADVICE } from './english.ts';

const POINT_WORDS = 8;
const VERSION = /(?<= )\d+(?:\.\d+)*/;

/** "Mercury (planet)" and "gzip — Compress files" are about Mercury and gzip. */
export const topicOf = (title: string): string => title.replace(/\s*\([^()]*\)\s*$| — .*/, '');

/** "11.2. Index Types" and "Chapter 3: Backups" are about index types and backups. */
const subjectOf = (title: string): string => topicOf(title.replace(/^(?:\p{L}+ )?(?:[A-Z]|\d+)(?:\.\d+)*[.:] /u, ''));

/** How much of a title or a heading the question has, from 0 to 1. One that is all in the question is about it. */
export function fitOf({ analyzer, weights, question, named, terms }: Ask, title: string): number {
  const all = analyzer.stems(subjectOf(title));
  if (question.subject && all.join() === analyzer.stems(question.subject).join()) return 1;
  const stems = all.filter((stem) => weights.has(stem) || !isRequestWord(stem));
  const shared = stems.filter((stem) => weights.has(stem));
  const asksMore = !question.subject && terms.some(({ stem }) => !named.has(stem) && !isRequestWord(stem));
  // A product's name alone fits its whole manual.
  if (shared.every((stem) => isRequestWord(stem) || (asksMore && named.has(stem)))) return 0;
  const weight = shared.reduce((sum, stem) => sum + Math.min(1, weights.get(stem) ?? 0), 0);
  return (shared.length / stems.length) * Math.min(1, 0.2 + 0.5 * weight);
}

/** Whether a sentence says something alone: it is no caption, row of a table, lead-in or cross-reference. */
export const isPoint = (sentence: string): boolean =>
  splitWords(sentence).length >= POINT_WORDS &&
  !/ \| |[:：;]$|^\(.*\)$/u.test(sentence) &&
  !POINTS_ELSEWHERE.test(sentence);

export const repeatsTitle = (heading: string, title: string): boolean =>
  title.includes(heading) || heading.startsWith(title);

/** The heading of a function, an option or a setting in a reference. */
export const isEntry = (heading: string, title: string): boolean =>
  /^[\p{Ll}<-]|\w[(_]/u.test(heading) && !repeatsTitle(heading, title);

export const wantsAdvice = ({ text, context, subject, criterion }: Question): boolean =>
  !criterion && (subject !== undefined || WANTS_ADVICE.test(`${text} ${context}`));

/** Release notes have every word of a manual, and bear on a question only if it names their version. */
export function isOtherRelease({ question }: Ask, title: string): boolean {
  const [version] = VERSION.exec(subjectOf(title)) ?? [];
  return (
    version !== undefined && RELEASE_NOTES.test(title) && !`${question.text} ${question.context}`.includes(version)
  );
}
