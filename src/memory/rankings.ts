import { sql } from 'kysely';
import { bm25Scores } from '../store/bm25.ts';
import type { Database } from '../store/store.ts';
import { similarityTo } from '../store/vectors.ts';
import type { Filters } from './contract.ts';
import { conditionsOf, type Embedding, matching } from './rows.ts';

/** Best first, and of two that tie, the later. */
export type Ranked = { serial: number; score: number }[];

/** The active memories of one user that pass the filters. Nothing else has a bearing on a rank. */
export interface Scope {
  ownerId: string;
  filters: Filters;
}

export async function rankByKeyword(db: Database, scope: Scope, terms: string[], limit: number): Promise<Ranked> {
  if (terms.length === 0) return [];
  const { ownerId, filters } = scope;
  // `is true` makes it one hashed set. As a join, it could be planned as a loop within a loop after a large write.
  const passes = conditionsOf(filters).length === 0 ? sql`true` : sql`(serial in (select serial from passing)) is true`;
  const { rows } = await sql<Ranked[number]>`
    with passing as materialized (
      select serial from memories where owner_id = ${ownerId} and ${matching(filters)}
    )
    select * from (${bm25Scores('memory_terms', sql`owner_id = ${ownerId} and ${passes}`, terms)}) as scores
    order by score desc, serial desc limit ${limit}`.execute(db);
  return rows;
}

/** Exact: an approximate index would filter after it ranks, and so miss memories. */
export async function rankByMeaning(db: Database, scope: Scope, embedding: Embedding, limit: number): Promise<Ranked> {
  const { rows } = await sql<{ serial: number; score: number | null }>`
    select serial, ${similarityTo(embedding.vector, embedding.model)} as score
    from memories where owner_id = ${scope.ownerId} and state = 'active' and ${matching(scope.filters)}
    order by score desc nulls last, serial desc limit ${limit}`.execute(db);
  return rows.flatMap(({ serial, score }) => (score === null ? [] : { serial, score }));
}
