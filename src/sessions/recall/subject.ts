import type { Brief } from '../../research/results.ts';
import { termsOf } from '../../text/index-terms.ts';
import { detectLanguage } from '../../text/language.ts';
import { findNames } from '../../text/names.ts';
import { splitSentences } from '../../text/sentences.ts';
import { holdsPhrase, overlap, phraseKey } from '../../text/words.ts';

/** Two prompts that share this much of their terms ask the same thing, if they also name the same things. */
const SAME_PROMPT = 0.6;
/** The share of a sentence's terms that a text must hold. A name says much about a subject, so it needs fewer. */
const LEAST_SHARE = { named: 0.5, unnamed: 0.65 };
const FEWEST_TERMS = 2;

export interface Subject {
  isAskedBy(earlier: Brief): boolean;
  /** How much of the subject a text covers, up to 1. It is 0 for a text about something else. */
  fit(text: string): number;
}

const sentencesOf = (text: string): string[] => splitSentences(text).map(({ start, end }) => text.slice(start, end));

function namesOf(prompt: string): string[] {
  const language = detectLanguage(prompt);
  return sentencesOf(prompt).flatMap((sentence) => findNames(sentence, language).map(({ text }) => phraseKey(text)));
}

/** The values of a user's table that they allowed to steer what is asked of the web. */
export const givenNamesOf = ({ table }: Brief): string[] =>
  table?.givenRows?.flatMap((row) => table.searchColumns.flatMap((column) => row[column] || [])) ?? [];

/** What a session is about, by its words. Meaning is no guide here: one question about two companies means nearly the same. */
export function subjectOf(brief: Brief): Subject {
  if (brief.table?.givenRows) {
    const rows = givenNamesOf(brief).map(phraseKey);
    return { isAskedBy: () => false, fit: (text) => +holdsAny(text, rows) };
  }
  const names = namesOf(brief.prompt);
  const terms = new Set(termsOf(brief.prompt));
  const sentences = sentencesOf(brief.prompt).map((sentence) => [...new Set(termsOf(sentence))]);
  const least = names.length > 0 ? LEAST_SHARE.named : LEAST_SHARE.unnamed;
  return {
    isAskedBy: ({ prompt, table }) =>
      !table?.givenRows &&
      overlap(terms, new Set(termsOf(prompt))) >= SAME_PROMPT &&
      namesOf(prompt).every((name) => holdsAny(brief.prompt, [name])) &&
      names.every((name) => holdsAny(prompt, [name])),
    fit(text) {
      if (names.length > 0 && !holdsAny(text, names)) return 0;
      const held = new Set(termsOf(text));
      const shares = sentences.map((wanted) => {
        const shared = wanted.filter((term) => held.has(term)).length;
        return shared >= FEWEST_TERMS ? shared / wanted.length : 0;
      });
      const best = Math.max(0, ...shares);
      return best >= least ? best : 0;
    },
  };
}

function holdsAny(text: string, phrases: string[]): boolean {
  const key = phraseKey(text);
  return phrases.some((phrase) => holdsPhrase(key, phrase));
}
