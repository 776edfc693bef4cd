import { sql } from 'kysely';
import type { Findings, Source } from '../../research/results.ts';
import type { SourceRecord } from '../../research/state.ts';
import { pack, unpack } from '../../store/packed.ts';
import type { Database } from '../../store/store.ts';

// A session's sources are rows of `source_records`. Its state and its findings both take them from there.

export const toSourceRows = (sources: SourceRecord[]): string[] => sources.map((source) => JSON.stringify(source));

export const parseSourceRows = (rows: string[]): SourceRecord[] => rows.map((row) => JSON.parse(row));

/** Select it in the same statement as the packed value, so that both are of the same step. */
export const selectSourceRows = (sessionId: string) =>
  sql<string[]>`array(select record from source_records where session_id = ${sessionId} order by position)`.as(
    'sourceRows',
  );

/** Writes only the rows that differ from those that were `stored`. */
export async function writeSourceRows(
  db: Database,
  { sessionId, ownerId }: { sessionId: string; ownerId: string },
  stored: string[],
  rows: string[],
): Promise<void> {
  const changed = [...rows.keys()].filter((position) => rows[position] !== stored[position]);
  if (changed.length > 0) {
    await sql`
      insert into source_records (session_id, owner_id, position, record)
      select ${sessionId}, ${ownerId}, *
      from unnest(${changed}::integer[], ${changed.map((position) => rows[position])}::text[])
      on conflict (session_id, position) do update set record = excluded.record`.execute(db);
  }
  if (rows.length < stored.length) {
    await db
      .deleteFrom('source_records')
      .where('session_id', '=', sessionId)
      .where('position', '>=', rows.length)
      .execute();
  }
}

/** What the findings say of a source that its row does not. */
type Citation = Pick<Source, 'id' | 'number' | 'citationCount'>;

/** Findings that were stored before sources were rows hold their own. */
type StoredFindings = Findings | (Omit<Findings, 'sources'> & { citations: Citation[] });

export function packFindings({ sources, ...rest }: Findings): Promise<Uint8Array> {
  const citations = sources
    .filter(({ number, citationCount }) => number !== undefined || citationCount > 0)
    .map(({ id, number, citationCount }) => ({ id, number, citationCount }));
  return pack({ ...rest, citations } satisfies StoredFindings);
}

export async function unpackFindings(packed: Uint8Array, sourceRows: string[]): Promise<Findings> {
  const stored = await unpack<StoredFindings>(packed);
  if ('sources' in stored) return stored;
  const { citations, ...rest } = stored;
  const citationsById = new Map(citations.map((citation) => [citation.id, citation]));
  const sources = parseSourceRows(sourceRows).map(
    ({ aliases, identities, fingerprint, ...source }): Source => ({
      ...source,
      citationCount: 0,
      ...citationsById.get(source.id),
    }),
  );
  const order = ({ number }: Source) => number ?? Number.MAX_SAFE_INTEGER;
  return { ...rest, sources: sources.sort((a, b) => order(a) - order(b)) };
}
