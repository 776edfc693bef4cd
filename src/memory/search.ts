import { sql } from 'kysely';
import type { Embedder } from '../models/embeddings/contract.ts';
import type { Database } from '../store/store.ts';
import { similarityTo } from '../store/vectors.ts';
import { queryTermsOf } from '../text/index-terms.ts';
import { fuseRanks } from '../text/rank-fusion.ts';
import { liftByContext } from './context.ts';
import type { Found, MemorySearch } from './contract.ts';
import { gistOf } from './gist.ts';
import { rankByKeyword, rankByMeaning } from './rankings.ts';
import { type Embedding, memoriesOf, toMemory } from './rows.ts';

const CANDIDATES = 100;
/** Far below the usual 60, with which a memory in the middle of both rankings beats the first of either. */
const DAMPING = 5;

export async function search(db: Database, embedder: Embedder, ownerId: string, request: MemorySearch): Promise<Found> {
  const { query, limit, mode: asked = 'hybrid', ...filters } = request;
  const scope = { ownerId, filters };
  const byKeyword = () => rankByKeyword(db, scope, queryTermsOf(query), CANDIDATES);
  const meant = asked === 'hybrid' && embedder.model() ? await gistOf(db, ownerId, query) : query;
  const [embedded, keywordHits] = await Promise.all([
    asked === 'keyword' ? undefined : embedder.embed([meant], 'query'),
    asked === 'semantic' ? undefined : byKeyword(),
  ]);
  const vector = embedded?.ok ? embedded.vectors[0] : undefined;
  const embedding = embedded?.ok && vector ? { model: embedded.model, vector } : undefined;
  const mode = embedding ? asked : 'keyword';

  const rankings = embedding
    ? [keywordHits ?? [], await rankByMeaning(db, scope, embedding, CANDIDATES)]
    : [keywordHits ?? (await byKeyword())];
  const fused = fuseRanks(
    rankings.map((hits) => ({ ids: hits.map(({ serial }) => serial) })),
    DAMPING,
  );
  const ranked = mode === 'semantic' ? fused : await liftByContext(db, ownerId, fused);
  const best = ranked.slice(0, limit).map(({ id }) => id);

  const notes = embedded?.ok === false ? [`The search was by keyword alone. ${embedded.reason}`] : [];
  if (embedding && (await hasUnembedded(db, ownerId, embedding.model)))
    notes.push('Some memories have no vector yet, and are found by keyword alone until they do.');
  return { matches: await read(db, ownerId, best, embedding), mode, notes };
}

async function read(db: Database, ownerId: string, serials: number[], embedding?: Embedding) {
  if (serials.length === 0) return [];
  const cosine = embedding ? similarityTo(embedding.vector, embedding.model) : sql<null>`null`;
  const rows = await memoriesOf(db, ownerId).select(cosine.as('score')).where('serial', 'in', serials).execute();
  return rows
    .filter(({ state }) => state === 'active')
    .sort((a, b) => serials.indexOf(a.serial) - serials.indexOf(b.serial))
    .map((row) => ({ memory: toMemory(row), score: row.score }));
}

async function hasUnembedded(db: Database, ownerId: string, model: string): Promise<boolean> {
  // Materialized, so that the few rows without a vector are looked up, and not the owner's many.
  const { rows } = await sql`with waiting as materialized (
      select owner_id from memories
      where state = 'active' and (embedding_model is null or embedding_model < ${model} or embedding_model > ${model})
    ) select from waiting where owner_id = ${ownerId} limit 1`.execute(db);
  return rows.length > 0;
}
