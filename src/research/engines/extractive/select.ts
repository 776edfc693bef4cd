import { overlap } from '../../../text/words.ts';
import { voiceOf } from '../../state.ts';
import { coverage, isPair, isRequestWord, type Matches, merge } from './ask.ts';
import { type Bridge, bridgesFrom, reach } from './bridges.ts';
import type { Candidate, Pool } from './candidates.ts';
import { centralityAmong } from './centrality.ts';
import { BAR, PASSAGE, POINTED, SURVEY } from './weights.ts';

export interface Choice {
  candidate: Candidate;
  /** What it added to the choices before it. */
  gain: number;
  /** The earlier choice that led to it, and how. */
  via?: { from: Choice; bridge: Bridge };
  bridges: Bridge[];
}

/** `likeness` is the candidate's to the choice that it is most like. */
type Scales = (candidate: Candidate, chosen: Choice[], covered: Matches, likeness: number) => Omit<Choice, 'bridges'>;

const SAME_TEXT = 0.8;

const searchRank = ({ passage }: Candidate): number => (passage.rank === undefined ? 0 : 3 / (3 + passage.rank));

/** The parts of the question that are settled on the way across a bridge. The rest is for the far side to answer. */
export function usedUpBy(from: Choice, bridge: Bridge): Matches {
  const { aboutness, framing, matches } = from.candidate;
  const earlier = from.via ? [usedUpBy(from.via.from, from.via.bridge)] : [];
  const here = bridge.cue && aboutness > 0.5 ? new Map([[bridge.cue, 1]]) : bridge.sentence.matches;
  return merge(...earlier, aboutness > 0.5 || from.via ? framing : matches, here);
}

/** For a pointed question: a passage counts for what it adds, and for being reached from one that is chosen. */
function weighLink(candidate: Candidate, chosen: Choice[], covered: Matches, pool: Pool): Omit<Choice, 'bridges'> {
  const states = candidate.sentences.some(({ form }) => form === 'statement');
  const isSameSource = chosen.some((choice) => choice.candidate.source === candidate.source);
  const named = chosen.filter((choice) => choice.candidate.aboutness > 0).map((choice) => choice.candidate.framing);
  const unnamedShare =
    candidate.aboutness &&
    coverage(pool.weights, candidate.framing, merge(...named)) / coverage(pool.weights, candidate.framing);
  const own =
    POINTED.relevance * pool.relevance(candidate) +
    POINTED.newTerms * coverage(pool.weights, candidate.matches, covered) +
    POINTED.aboutness *
      candidate.aboutness *
      (POINTED.aboutnessAgain + (1 - POINTED.aboutnessAgain) * (unnamedShare || 0)) *
      (candidate.passage.opening ? 1 : 0.8) +
    POINTED.searchRank * searchRank(candidate);

  let best: { worth: number; via?: Choice['via'] } = { worth: 0 };
  for (const from of isSameSource ? [] : chosen) {
    const followers = chosen.filter((choice) => choice.via?.from === from);
    const trust =
      Math.min(1, Math.max(from.candidate.aboutness, from.gain / (chosen[0]?.gain ?? 1))) *
      (from.via ? POINTED.secondHop : 1);
    for (const bridge of from.bridges) {
      const firmness = reach(bridge, candidate);
      if (firmness === 0) continue;
      const adds =
        POINTED.bridge + POINTED.beyondBridge * coverage(pool.weights, candidate.matches, usedUpBy(from, bridge));
      const isTaken = chosen.some((choice) => choice.via?.bridge.key === bridge.key);
      const worth =
        trust *
        adds *
        bridge.promise *
        reach(bridge, candidate) *
        POINTED.sibling ** (followers.length + Number(isTaken));
      if (worth > best.worth) best = { worth, via: { from, bridge } };
    }
  }
  return {
    candidate,
    gain:
      (isSameSource ? POINTED.sameSource : 1) *
        (states ? 1 : PASSAGE.noStatement) *
        (best.worth > own / 4 ? 1 : POINTED.stray + (1 - POINTED.stray) * candidate.naming ** 2) *
        own +
      best.worth,
    via: best.worth > own / 4 ? best.via : undefined,
  };
}

/** For a broad question: a passage counts for its own merit, less for repeating a source or a point. */
function surveyScales(pool: Pool): Scales {
  const relevance = (candidate: Candidate) =>
    pool.relevance(candidate) +
    SURVEY.heading * coverage(pool.weights, candidate.framing) +
    SURVEY.searchRank * searchRank(candidate) * pool.standing(candidate) +
    (pool.ask.question.subject
      ? SURVEY.aboutness * Number(candidate.topicStems.some((stem) => pool.ask.named.has(stem)))
      : 0) +
    (candidate.source.party === 'first' ? SURVEY.ownSite : 0);
  const centrality = centralityAmong(pool.candidates, relevance);

  return (candidate, chosen, covered, likeness) => {
    const repeats = chosen.filter((choice) => voiceOf(choice.candidate.source) === voiceOf(candidate.source)).length;

    const merit =
      relevance(candidate) +
      SURVEY.centrality * (1 + relevance(candidate)) * (centrality.get(candidate) ?? 0) +
      SURVEY.newTerms * coverage(pool.weights, candidate.matches, covered);
    return { candidate, gain: merit * (1 - SURVEY.redundancy * likeness) * SURVEY.sameSource ** repeats };
  };
}

/** Chooses passages one at a time, each the one that adds most to those before it. */
export function select(pool: Pool, most: number): Choice[] {
  const isSurvey = pool.ask.kind === 'survey';
  const weigh: Scales = isSurvey
    ? surveyScales(pool)
    : (candidate, chosen, covered) => weighLink(candidate, chosen, covered, pool);
  const likeness = new Map<Candidate, number>();
  const chosen: Choice[] = [];
  // Lists of titles echo a question better than any answer does.
  const stating = pool.candidates.filter(({ sentences }) => sentences.some(({ form }) => form === 'statement'));
  let left = isSurvey && stating.length > 0 ? stating : pool.candidates;

  while (chosen.length < most && left.length > 0) {
    const covered = merge(...chosen.map((choice) => choice.candidate.matches));
    const best = left
      .map((candidate) => weigh(candidate, chosen, covered, likeness.get(candidate) ?? 0))
      .reduce((a, b) => (b.gain > a.gain ? b : a));
    const [first] = chosen;
    // A second source that fits as well as the first adds no terms, but it may say otherwise.
    const isPeer = !first || pool.relevance(best.candidate) >= POINTED.peer * pool.relevance(first.candidate);
    if (best.gain <= (isSurvey ? SURVEY.least : POINTED.least) * (first?.gain ?? 0) && !isPeer) break;
    chosen.push({ ...best, bridges: isSurvey ? [] : bridgesFrom(best.candidate, pool) });
    for (const other of left)
      likeness.set(other, Math.max(likeness.get(other) ?? 0, overlap(other.stems, best.candidate.stems)));
    left = left.filter((other) => other !== best.candidate && (likeness.get(other) ?? 0) < SAME_TEXT);
  }
  return chosen;
}

/**
 * How far the best of the choices, with the one that led to it, clears the bar for being about the question: 1 is the bar.
 * A page on another subject shares a few scattered words with any long question, but seldom its names or its phrases.
 */
export function support(pool: Pool, chosen: Choice[]): number {
  const { weights, ask } = pool;
  const words = new Map([...weights].filter(([key]) => !isPair(key)));
  const telling = [...words.keys()].filter((stem) => !isRequestWord(stem)).length;
  const bar = Math.max(BAR.longest, BAR.shortest - BAR.perTerm * telling);
  // A coined name, such as "PostgreSQL", is in no title by chance.
  const coined = ask.names
    .filter(({ text }) => /\p{Ll}\p{Lu}/u.test(text))
    .flatMap(({ text }) => ask.analyzer.stems(text));
  const shares = chosen.slice(0, 5).map(({ candidate, via }) => {
    const keys = [...merge(candidate.matches, via?.from.candidate.matches ?? new Map()).keys()];
    const phrases = keys.filter((key) => isPair(key) && !key.split(' ').some(isRequestWord)).length;
    const share = coverage(words, new Map(keys.map((key) => [key, 1]))) + BAR.perPhrase * Math.min(3, phrases);
    const isTitledSo = coined.length > 0 && coined.every((stem) => candidate.framing.has(stem));
    return Math.max(share / bar, Number(isTitledSo), ask.kind === 'survey' ? 0 : candidate.aboutness * 2);
  });
  return Math.max(0, ...shares);
}
