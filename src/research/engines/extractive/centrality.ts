import type { Candidate } from './candidates.ts';

const LEADERS = 6;
const TITLE_WEIGHT = 2;

type Vector = Map<string, number>;

function unit(vector: Vector): Vector {
  const length = Math.hypot(...vector.values()) || 1;
  return new Map([...vector].map(([stem, weight]) => [stem, weight / length]));
}

/**
 * How much each passage talks like the best passages of other sources, from 0 to 1. This finds what is on the subject
 * in other words than the question's, and sinks what only shares a word with it.
 */
export function centralityAmong(
  candidates: Candidate[],
  merit: (candidate: Candidate) => number,
): Map<Candidate, number> {
  const holders = new Map<string, number>();
  for (const stem of candidates.flatMap(({ stems }) => [...stems])) holders.set(stem, (holders.get(stem) ?? 0) + 1);
  const vectorOf = ({ stems, topicStems }: Candidate) =>
    unit(
      new Map(
        [...stems, ...topicStems].map((stem) => [
          stem,
          Math.log(1 + candidates.length / (holders.get(stem) ?? 1)) * (topicStems.includes(stem) ? TITLE_WEIGHT : 1),
        ]),
      ),
    );
  const leaders = candidates
    .toSorted((a, b) => merit(b) - merit(a))
    .slice(0, LEADERS)
    .map((leader) => ({ source: leader.source, vector: vectorOf(leader), merit: merit(leader) }));

  const scores = candidates.map((candidate) => {
    const vector = vectorOf(candidate);
    let [sum, weight] = [0, 0];
    for (const leader of leaders.filter(({ source }) => source !== candidate.source)) {
      for (const [stem, value] of vector) sum += leader.merit * value * (leader.vector.get(stem) ?? 0);
      weight += leader.merit;
    }
    return weight === 0 ? 0 : sum / weight;
  });
  const best = Math.max(1e-9, ...scores);
  return new Map(candidates.map((candidate, at) => [candidate, (scores[at] ?? 0) / best]));
}
