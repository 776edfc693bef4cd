import { overlap } from '../../../text/words.ts';
import { coverage, merge } from './ask.ts';
import { bridgesFrom } from './bridges.ts';
import { type Candidate, makesStatement, type Pool } from './candidates.ts';
import type { Choice, Scales } from './choice.ts';
import { outrightAnswers, pointedScales } from './pointed.ts';
import { surveyScales } from './survey.ts';
import { POINTED, SURVEY } from './weights.ts';

const SAME_TEXT = 0.8;

const byGain = (a: { gain: number }, b: { gain: number }) => b.gain - a.gain;

/** Whether a passage adds enough to those before it. */
function isWorthAdding(next: Omit<Choice, 'bridges'>, chosen: Choice[], pool: Pool): boolean {
  const [first] = chosen;
  if (!first) return true;
  // A second source that fits as well as the first adds no terms, but it may say otherwise.
  if (chosen.length === 1 && pool.relevance(next.candidate) >= POINTED.peer * pool.relevance(first.candidate))
    return true;
  if (pool.ask.kind === 'survey') return next.gain > SURVEY.least * first.gain;
  // Whoever gave a source wants to know what it says, even of what is known.
  const isUnheard =
    pool.isGiven(next.candidate) && !chosen.some(({ candidate }) => candidate.source === next.candidate.source);
  if (isUnheard && pool.relevance(next.candidate) >= POINTED.given * pool.relevance(first.candidate)) return true;
  const covered = coverage(pool.weights, merge(...chosen.map(({ candidate }) => candidate.matches)));
  const least = POINTED.least - POINTED.leastForOpen * (1 - covered);
  return next.gain > least * (next.via ? POINTED.leastBeyondBridge : 1) * first.gain;
}

/** Chooses passages one at a time, each the one that adds most to those before it. */
function chain(pool: Pool, weigh: Scales, most: number, starts: Candidate[], candidates: Candidate[]): Choice[] {
  const likeness = new Map<Candidate, number>();
  const chosen: Choice[] = [];
  let left = candidates;

  while (chosen.length < most && left.length > 0) {
    const covered = merge(...chosen.map((choice) => choice.candidate.matches));
    const best = (chosen.length === 0 ? starts : left)
      .map((candidate) => weigh(candidate, chosen, covered, likeness.get(candidate) ?? 0))
      .sort(byGain)
      .find((next, place) => (place === 0 || pool.isGiven(next.candidate)) && isWorthAdding(next, chosen, pool));
    if (!best) break;
    chosen.push({ ...best, bridges: pool.ask.kind === 'survey' ? [] : bridgesFrom(best.candidate, pool) });
    for (const other of left)
      likeness.set(other, Math.max(likeness.get(other) ?? 0, overlap(other.stems, best.candidate.stems)));
    left = left.filter((other) => other !== best.candidate && (likeness.get(other) ?? 0) < SAME_TEXT);
  }
  return chosen;
}

export function select(pool: Pool, most: number): Choice[] {
  const { candidates } = pool;
  if (pool.ask.kind === 'survey') {
    // Lists of titles echo a question better than any answer does.
    const usable = candidates.some(makesStatement) ? candidates.filter(makesStatement) : candidates;
    return chain(pool, surveyScales(pool), most, usable, usable);
  }
  // The passage that is best alone may lead nowhere, so each of the best few is tried with where it leads.
  const weigh = pointedScales(pool);
  const outright = candidates.filter((candidate) => outrightAnswers(candidate, pool).length > 0);
  const starts = (outright.length > 0 ? outright : candidates)
    .map((candidate) => weigh(candidate, [], new Map(), 0))
    .sort(byGain)
    .slice(0, POINTED.starts);
  const [best] = starts
    .map(({ candidate, gain }) => {
      const [, next] = chain(pool, weigh, 2, [candidate], candidates);
      // Leading only to the best passage is no reason to come before it.
      return { candidate, gain: gain + (next && next.candidate !== starts[0]?.candidate ? next.gain : 0) };
    })
    .sort(byGain);
  return best ? chain(pool, weigh, most, [best.candidate], candidates) : [];
}
