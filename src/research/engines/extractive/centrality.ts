import type { Candidate } from './candidates.ts';

const LEADERS = 6;
const TITLE_WEIGHT = 2;

type Vector = Map<string, number>;

/** Rare words and those of the title count for more. Its length is 1. */
function vectorOf({ stems, topicStems }: Candidate, holders: Map<string, number>, total: number): Vector {
  const vector: Vector = new Map();
  const rarity = (stem: string) => Math.log(1 + total / (holders.get(stem) ?? 1));
  for (const stem of stems) vector.set(stem, rarity(stem));
  for (const stem of topicStems) vector.set(stem, rarity(stem) * TITLE_WEIGHT);
  const length = Math.hypot(...vector.values()) || 1;
  for (const [stem, weight] of vector) vector.set(stem, weight / length);
  return vector;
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
  for (const { stems } of candidates) for (const stem of stems) holders.set(stem, (holders.get(stem) ?? 0) + 1);
  const leaders = candidates
    .toSorted((a, b) => merit(b) - merit(a))
    .slice(0, LEADERS)
    .map((leader) => ({
      source: leader.source,
      vector: vectorOf(leader, holders, candidates.length),
      merit: merit(leader),
    }));

  const scores = candidates.map((candidate) => {
    const vector = vectorOf(candidate, holders, candidates.length);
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
