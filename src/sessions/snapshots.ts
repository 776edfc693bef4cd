import type { Insertable } from 'kysely';
import type { ParsedDocument } from '../documents/document.ts';
import { WebhoundError } from '../errors.ts';
import type { Snapshot } from '../research/ports.ts';
import { pack, unpack } from '../store/packed.ts';
import type { Database } from '../store/store.ts';
import type { Tables } from '../store/tables/tables.ts';
import { sha256 } from './hash.ts';

export type SnapshotRow = Insertable<Tables['snapshots']>;

export function takeSnapshot(source: Pick<Snapshot, 'id' | 'url' | 'origin' | 'document'>): Snapshot {
  return { ...source, fetchedAt: new Date().toISOString(), hash: sha256(source.document.text) };
}

export async function toSnapshotRow(snapshot: Snapshot, ownerId: string, sessionId?: string): Promise<SnapshotRow> {
  const { id, origin, url, hash, fetchedAt, document } = snapshot;
  return {
    id,
    owner_id: ownerId,
    fetched_by: sessionId ?? null,
    origin,
    url,
    hash,
    fetched_at: new Date(fetchedAt),
    document: await pack(document),
  };
}

export async function loadSnapshot(db: Database, ownerId: string, id: string): Promise<Snapshot> {
  const row = await db
    .selectFrom('snapshots')
    .select(['origin', 'url', 'hash', 'fetched_at', 'document'])
    .where('id', '=', id)
    .where('owner_id', '=', ownerId)
    .executeTakeFirst();
  if (!row) {
    throw new WebhoundError('SOURCE_NOT_FOUND', `There is no stored source with the id ${id}.`, {
      status: 404,
      nextAction: "Take the id from the session's sources.",
    });
  }
  const { origin, url, hash } = row;
  const document = await unpack<ParsedDocument>(row.document);
  return { id, url, origin, fetchedAt: row.fetched_at.toISOString(), hash, document };
}

export const EMPTY_HASH = sha256('');

/** Sessions can still be resumed and exported when their source is empty, but not when it is missing. */
export async function emptySnapshots(db: Database, ids: string[], title: string, why: string): Promise<void> {
  const document = await pack({ format: 'text', title, text: '', blocks: [], links: [], warnings: [why] });
  await db
    .updateTable('snapshots')
    .set({ document, hash: EMPTY_HASH })
    .where((eb) => eb('id', '=', eb.fn.any(eb.val(ids))))
    .execute();
}
