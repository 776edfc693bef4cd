import { sql } from 'kysely';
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

// BM25's constants. A longer memory mostly holds more facts, not more words for one fact, so length counts for little.
const K1 = sql.lit(0.9);
const B = sql.lit(0.25);

export async function rankByKeyword(db: Database, scope: Scope, terms: string[], limit: number): Promise<Ranked> {
  if (terms.length === 0) return [];
  const { ownerId, filters } = scope;
  const passes = conditionsOf(filters).length === 0 ? sql`true` : sql`serial in (select serial from passing)`;
  const { rows } = await sql<Ranked[number]>`
    with passing as materialized (
      select serial from memories where owner_id = ${ownerId} and ${matching(filters)}
    ), corpus as materialized (
      select count(*)::float8 as size, greatest(avg(length), 1)::float8 as mean_length
      from memory_terms where owner_id = ${ownerId} and ${passes}
    ), hits as (
      select hit.* from unnest(${terms}::text[]) as term, lateral (
        select serial, length, (counts ->> term)::float8 as count, (count(*) over ())::float8 as holders
        from memory_terms where counts ? term and owner_id = ${ownerId} and ${passes}
      ) as hit
    )
    select serial, sum(
      ln(1 + (size - holders + 0.5) / (holders + 0.5))
      * count * (${K1} + 1) / (count + ${K1} * (1 - ${B} + ${B} * length::float8 / mean_length))
    )::float4 as score
    from hits, corpus group by serial order by score desc, serial desc limit ${limit}`.execute(db);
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
