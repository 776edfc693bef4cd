import { overlap } from '../../../text/words.ts';
import { voiceOf } from '../../state.ts';
import { coverage, isPair, type Matches, merge } from './ask.ts';
import { type Bridge, bridgesFrom, reach } from './bridges.ts';
import type { Candidate, Pool } from './candidates.ts';
import { W } from './weights.ts';

export interface Choice {
  candidate: Candidate;
  /** What it added to the choices before it. */
  gain: number;
  /** The earlier choice that led to it, and how. */
  via?: { from: Choice; bridge: Bridge };
  bridges: Bridge[];
}

const SAME_TEXT = 0.8;

const searchRank = ({ passage }: Candidate): number => (passage.rank === undefined ? 0 : 3 / (3 + passage.rank));

/** For a pointed question: a passage counts for what it adds, and for being reached from one that is chosen. */
function weighLink(candidate: Candidate, chosen: Choice[], covered: Matches, pool: Pool): Omit<Choice, 'bridges'> {
  const isSameSource = chosen.some((choice) => choice.candidate.source === candidate.source);
  const named = chosen.filter((choice) => choice.candidate.aboutness > 0).map((choice) => choice.candidate.framing);
  const unnamedShare =
    candidate.aboutness &&
    coverage(pool.weights, candidate.framing, merge(...named)) / coverage(pool.weights, candidate.framing);
  const own =
    W.rel * pool.relevance(candidate) +
    W.fresh * coverage(pool.weights, candidate.matches, covered) +
    W.anchor *
      candidate.aboutness *
      (W.used + (1 - W.used) * (unnamedShare || 0)) *
      (candidate.passage.opening ? 1 : 0.8) +
    W.rank * searchRank(candidate);

  let best: { worth: number; via?: Choice['via'] } = { worth: 0 };
  for (const from of isSameSource ? [] : chosen) {
    const followers = chosen.filter((choice) => choice.via?.from === from);
    const trust =
      Math.min(1, Math.max(from.candidate.aboutness, from.gain / (chosen[0]?.gain ?? 1))) * (from.via ? W.trust : 1);
    const adds =
      W.link +
      W.linkFresh *
        coverage(
          pool.weights,
          candidate.matches,
          merge(from.candidate.matches, from.via?.from.candidate.matches ?? new Map()),
        );
    for (const bridge of from.bridges) {
      const isTaken = chosen.some((choice) => choice.via?.bridge.key === bridge.key);
      const worth =
        trust *
        adds *
        bridge.promise *
        reach(bridge, candidate, pool) *
        W.sibling ** (followers.length + Number(isTaken));
      if (worth > best.worth) best = { worth, via: { from, bridge } };
    }
  }
  return {
    candidate,
    gain: (isSameSource ? W.sameSource : 1) * own + best.worth,
    via: best.worth > own / 4 ? best.via : undefined,
  };
}

/** For a broad question: a passage counts for its own relevance, less for repeating a source or a point. */
function weighSurvey(candidate: Candidate, chosen: Choice[], covered: Matches, pool: Pool): Omit<Choice, 'bridges'> {
  const repeats = chosen.filter((choice) => voiceOf(choice.candidate.source) === voiceOf(candidate.source)).length;
  const likeness = Math.max(0, ...chosen.map((choice) => overlap(choice.candidate.stems, candidate.stems)));
  const gain =
    W.sRel * pool.relevance(candidate) +
    W.sHead * coverage(pool.weights, candidate.framing) +
    W.sFresh * coverage(pool.weights, candidate.matches, covered) +
    W.sRank * searchRank(candidate) +
    (candidate.source.party === 'first' ? 0.1 : 0);
  return { candidate, gain: gain * (1 - W.redundancy * likeness) * 0.85 ** repeats };
}

/** Chooses passages one at a time, each the one that adds most to those before it. */
export function select(pool: Pool, most: number): Choice[] {
  const isSurvey = pool.ask.kind === 'survey';
  const weigh = isSurvey ? weighSurvey : weighLink;
  const chosen: Choice[] = [];
  let left = pool.candidates;

  while (chosen.length < most && left.length > 0) {
    const covered = merge(...chosen.map((choice) => choice.candidate.matches));
    const best = left
      .map((candidate) => weigh(candidate, chosen, covered, pool))
      .reduce((a, b) => (b.gain > a.gain ? b : a));
    if (best.gain <= (isSurvey ? W.sKeep : W.keepRatio) * (chosen[0]?.gain ?? 0)) break;
    chosen.push({ ...best, bridges: bridgesFrom(best.candidate, pool) });
    left = left.filter((other) => other !== best.candidate && overlap(other.stems, best.candidate.stems) < SAME_TEXT);
  }
  return chosen;
}

/** The share of the question's own words that one of the first choices has, with the one that led to it. */
export function support(pool: Pool, chosen: Choice[]): number {
  const words = new Map([...pool.weights].filter(([key]) => !isPair(key)));
  const shares = chosen.slice(0, 5).map(({ candidate, via }) => {
    const matches = merge(candidate.matches, via?.from.candidate.matches ?? new Map());
    const namesIt = pool.ask.kind === 'survey' ? 0 : candidate.aboutness;
    return Math.max(namesIt * 0.6, coverage(words, new Map([...matches.keys()].map((key) => [key, 1]))));
  });
  return Math.max(0, ...shares);
}
