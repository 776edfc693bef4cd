import type { Database } from '../store/store.ts';

/** Memories with the same labels that were written this soon after one another are mostly of one subject. */
const ONE_SITTING_MS = 10 * 60_000;
/** How much of the gap to a better match beside it a match makes up. It never passes that one. */
const LIFT = 0.4;

type Scored = { id: number; score: number }[];

/**
 * A note often leaves its subject to the one before it: "We moved the queue to Redis." "It halved the delay."
 * So a match rises when the memory written just before or after it is a better one. `id` is a memory's serial.
 */
export async function liftByContext(db: Database, ownerId: string, matches: Scored): Promise<Scored> {
  const scores = new Map(matches.map(({ id, score }) => [id, score]));
  const paired = [...scores.keys()].filter((serial) => scores.has(serial - 1) || scores.has(serial + 1));
  if (paired.length === 0) return matches;
  const rows = await db
    .selectFrom('memories')
    .select(['serial', 'created_at', 'tags', 'written_by', 'session_id'])
    .where('owner_id', '=', ownerId)
    .where('serial', 'in', paired)
    .execute();
  const sittings = new Map(
    rows.map(({ serial, created_at, ...labels }) => [
      serial,
      { at: created_at.getTime(), labels: JSON.stringify(labels) },
    ]),
  );

  function belongTogether(serial: number, other: number): boolean {
    const [a, b] = [sittings.get(serial), sittings.get(other)];
    return a !== undefined && a.labels === b?.labels && Math.abs(a.at - b.at) <= ONE_SITTING_MS;
  }

  return matches
    .map(({ id, score }) => {
      const beside = [id - 1, id + 1]
        .filter((other) => belongTogether(id, other))
        .map((other) => scores.get(other) ?? 0);
      return { id, score: score + LIFT * (Math.max(score, ...beside) - score) };
    })
    .sort((a, b) => b.score - a.score);
}
