import { eld } from 'eld/extrasmall';

/** Names and jargon make short English texts score a little higher in another language: up to 0.1 on our samples. */
const LEAD_OVER_ENGLISH = 0.15;
const SAMPLE_LENGTH = 2000;

/** A two-letter code. English unless the text is clearly not, and `und` where it is not clear what else it is. */
export function detectLanguage(text: string): string {
  const result = eld.detect(text.slice(0, SAMPLE_LENGTH).replace(/https?:\/\/\S+/g, ' '));
  const scores = result.getScores();
  if ((scores[result.language] ?? 0) - (scores.en ?? 0) < LEAD_OVER_ENGLISH) return 'en';
  return result.isReliable() ? result.language : 'und';
}
