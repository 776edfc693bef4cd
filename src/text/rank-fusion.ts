/** The usual constant: it keeps the first places of one ranking from outweighing agreement between rankings. */
const DAMPING = 60;

export interface Ranking<Id> {
  /** Best first, each once. */
  ids: readonly Id[];
  /** 1 unless given. */
  weight?: number;
}

/**
 * Reciprocal rank fusion: merges rankings whose scores cannot be compared, such as BM25's and cosines.
 * Best first. Of ids that tie, the one that an earlier ranking names comes first.
 */
export function fuseRanks<Id>(rankings: readonly Ranking<Id>[], damping = DAMPING): { id: Id; score: number }[] {
  const scores = new Map<Id, number>();
  for (const { ids, weight = 1 } of rankings)
    for (const [place, id] of ids.entries()) scores.set(id, (scores.get(id) ?? 0) + weight / (damping + place + 1));
  return [...scores].map(([id, score]) => ({ id, score })).sort((a, b) => b.score - a.score);
}
