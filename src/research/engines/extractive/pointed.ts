import { holdsPhrase } from '../../../text/words.ts';
import { coverage, type Matches, merge } from './ask.ts';
import { reach } from './bridges.ts';
import { type Candidate, makesStatement, type Pool, type Sentence, searchRank } from './candidates.ts';
import { type Choice, type Scales, usedUpBy } from './choice.ts';
import { ANSWER_SIGNS } from './english.ts';
import { PASSAGE, POINTED } from './weights.ts';

const NOTHING_NEW = 0.03;

/** The sentences that have every term of the question, and the kind of thing that it asks for, such as a date. */
export const outrightAnswers = ({ sentences, framing }: Candidate, { ask }: Pool): Sentence[] =>
  sentences.filter(
    ({ matches, text }) =>
      ask.terms.every(({ stem }) => matches.has(stem) || framing.has(stem)) && ANSWER_SIGNS[ask.kind]?.test(text),
  );

/** What a passage adds by its own words and title. */
function ownWorth(candidate: Candidate, chosen: Choice[], covered: Matches, pool: Pool): number {
  const { aboutness, framing, matches, passage, phrase, source } = candidate;
  const named = chosen.filter((choice) => choice.candidate.aboutness > 0).map((choice) => choice.candidate.framing);
  const unnamedShare = coverage(pool.weights, framing, merge(...named)) / coverage(pool.weights, framing) || 0;
  const namesEarlier = chosen
    .slice(0, 2)
    .some(({ candidate: it }) => it.source !== source && it.topicStems.length > 0 && holdsPhrase(phrase, it.topic));
  return (
    POINTED.relevance * pool.relevance(candidate) +
    (POINTED.newTerms + POINTED.backLink * Number(namesEarlier)) * coverage(pool.weights, matches, covered) +
    POINTED.aboutness *
      aboutness *
      (POINTED.aboutnessAgain + (1 - POINTED.aboutnessAgain) * unnamedShare) *
      (passage.opening ? 1 : 0.8) +
    POINTED.searchRank * searchRank(candidate)
  );
}

/** The best way to a passage from those that are chosen. */
function bestWayTo(candidate: Candidate, chosen: Choice[], pool: Pool): { worth: number; via?: Choice['via'] } {
  let best: ReturnType<typeof bestWayTo> = { worth: 0 };
  for (const from of chosen) {
    const followers = chosen.filter((choice) => choice.via?.from === from);
    const trust =
      Math.min(1, Math.max(from.candidate.aboutness, from.gain / (chosen[0]?.gain ?? 1))) *
      (from.via ? POINTED.secondHop : 1);
    for (const bridge of from.bridges) {
      const firmness = reach(bridge, candidate);
      if (firmness === 0) continue;
      const adds =
        POINTED.bridge +
        POINTED.farOpening * Number(candidate.passage.opening) +
        POINTED.beyondBridge * coverage(pool.weights, candidate.matches, usedUpBy(from, bridge));
      const isTaken = chosen.some((choice) => choice.via?.bridge.key === bridge.key);
      const worth = trust * adds * bridge.promise * firmness * POINTED.sibling ** (followers.length + Number(isTaken));
      if (worth > best.worth) best = { worth, via: { from, bridge } };
    }
  }
  return best;
}

/** With no bridge to it, a passage needs the question's names, and something that is not known yet. */
function trustAlone(candidate: Candidate, covered: Matches, { weights }: Pool): number {
  const isEcho = candidate.aboutness < 0.5 && coverage(weights, candidate.matches, covered) < NOTHING_NEW;
  return (POINTED.stray + (1 - POINTED.stray) * candidate.naming ** 2) * (isEcho ? POINTED.echo : 1);
}

/** For a pointed question: a passage counts for what it adds, and for being reached from one that is chosen. */
export const pointedScales =
  (pool: Pool): Scales =>
  (candidate, chosen, covered) => {
    const isSameSource = chosen.some((choice) => choice.candidate.source === candidate.source);
    const own = ownWorth(candidate, chosen, covered, pool);
    const way = bestWayTo(candidate, isSameSource ? [] : chosen, pool);
    const via = way.worth > own / 4 ? way.via : undefined;
    const share =
      (isSameSource ? POINTED.sameSource : 1) *
      (makesStatement(candidate) ? 1 : PASSAGE.noStatement) *
      (via ? 1 : trustAlone(candidate, covered, pool));
    return { candidate, gain: share * own + way.worth, via };
  };
