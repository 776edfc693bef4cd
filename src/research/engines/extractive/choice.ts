import { type Matches, merge } from './ask.ts';
import type { Bridge } from './bridges.ts';
import type { Candidate } from './candidates.ts';

/** A passage that is chosen for a question. */
export interface Choice {
  candidate: Candidate;
  /** What it added to the choices before it. */
  gain: number;
  /** The earlier choice that led to it, and how. */
  via?: { from: Choice; bridge: Bridge };
  bridges: Bridge[];
}

/** What a candidate would add. `likeness` is its likeness to the choice that it is most like. */
export type Scales = (
  candidate: Candidate,
  chosen: Choice[],
  covered: Matches,
  likeness: number,
) => Omit<Choice, 'bridges'>;

/** The parts of the question that are settled on the way across a bridge. The rest is for the far side to answer. */
export function usedUpBy(from: Choice, bridge: Bridge): Matches {
  const { aboutness, framing, matches } = from.candidate;
  const earlier = from.via ? [usedUpBy(from.via.from, from.via.bridge)] : [];
  const here = bridge.cue && aboutness > 0.5 ? new Map([[bridge.cue, 1]]) : bridge.sentence.matches;
  return merge(...earlier, aboutness > 0.5 || from.via ? framing : matches, here);
}
