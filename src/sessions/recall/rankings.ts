import { type RawBuilder, sql } from 'kysely';
import { bm25Scores } from '../../store/bm25.ts';
import type { Database } from '../../store/store.ts';
import { similarityTo } from '../../store/vectors.ts';
import { queryTermsOf } from '../../text/index-terms.ts';
import type { Field } from './passages.ts';

/** Below this cosine, the default model's texts have nothing to do with each other. */
const LEAST_SIMILARITY = 0.3;
/** Other models give unrelated texts more than that, so a match must also be this close to the best one. */
const SIMILARITY_RANGE = 0.2;
/** What a session's other fields add to its best one. */
const OTHER_FIELDS = 0.25;

/** The best passage of one field of one session. */
export interface Hit {
  sessionId: string;
  field: Field;
  serial: number;
  score: number;
}

/** One hit for each field, so that a dataset's thousands of rows cannot crowd out the other sessions. Best first. */
async function bestOfEachField(db: Database, scored: RawBuilder<unknown>): Promise<Hit[]> {
  const { rows } = await sql<Hit>`select * from (
      select distinct on (session_id, field) session_id as "sessionId", field, serial, score
      from (${scored}) as scored order by session_id, field, score desc, serial
    ) as best order by score desc, serial desc`.execute(db);
  return rows;
}

export async function hitsByKeyword(db: Database, ownerId: string, query: string): Promise<Hit[]> {
  const scores = bm25Scores('session_passages', sql`owner_id = ${ownerId}`, queryTermsOf(query));
  return bestOfEachField(
    db,
    sql`select serial, session_id, field, score from (${scores}) as scores join session_passages using (serial)`,
  );
}

export async function hitsByMeaning(
  db: Database,
  ownerId: string,
  vector: Float32Array,
  model: string,
): Promise<Hit[]> {
  // The offset keeps the planner from working out each cosine twice.
  const scored = sql`select * from (
      select serial, session_id, field, ${similarityTo(vector, model)} as score
      from session_passages where owner_id = ${ownerId} offset 0
    ) as cosines where score >= ${LEAST_SIMILARITY}`;
  const hits = await bestOfEachField(db, scored);
  return hits.filter(({ score }) => score >= (hits[0]?.score ?? 0) - SIMILARITY_RANGE);
}

/** The ids of the sessions that were hit, best first. */
export function rankSessions(hits: Hit[]): string[] {
  const scores = new Map<string, number>();
  for (const { sessionId, score } of hits) {
    const before = scores.get(sessionId);
    scores.set(sessionId, before === undefined ? score : before + OTHER_FIELDS * score);
  }
  return [...scores].sort(([, a], [, b]) => b - a).map(([id]) => id);
}
