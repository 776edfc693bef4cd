import type { Answer, QuestionStatus } from '../../research/results.ts';
import { shorten } from '../shorten.ts';

/** A pasted log can hold hundreds of words that no source has, and they go into every status. */
const MAX_TERMS = 20;
const TERM_LENGTH = 60;

export const presentAnswer = (answer: Answer | undefined) =>
  answer && {
    answer_status: answer.status,
    missing_terms: answer.missingTerms.slice(0, MAX_TERMS).map((term) => shorten(term, TERM_LENGTH)),
  };

export const presentQuestion = ({ text, status, answer }: QuestionStatus) => ({
  text,
  status,
  ...presentAnswer(answer),
});
