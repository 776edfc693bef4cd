import { sql } from 'kysely';
import type { Findings } from '../research/results.ts';
import type { Settings } from '../settings.ts';
import { unpack } from '../store/packed.ts';
import type { Database, Store } from '../store/store.ts';
import { forgetOldChecks } from './citations/records.ts';
import { EMPTY_HASH, emptySnapshots } from './snapshots.ts';
import { parseSourceRows, selectSourceRows } from './stored/sources.ts';

const DAY_MS = 24 * 3_600_000;
const INTERVAL_SECONDS = 6 * 3600;
const EXPIRING = ['sign_in_tickets', 'browser_sessions', 'attempt_windows', 'oauth_records', 'upload_links'] as const;

type Policy = Pick<Settings, 'keepUncitedDays'>;

export const scheduleRetention = (store: Store, settings: Policy): Promise<void> =>
  store.repeat('retention', INTERVAL_SECONDS, () => applyRetention(store.db, settings));

export async function applyRetention(db: Database, { keepUncitedDays }: Policy): Promise<void> {
  for (const table of EXPIRING) await db.deleteFrom(table).where('expires_at', '<', daysAgo(0)).execute();
  await db.deleteFrom('check_replies').where('created_at', '<', daysAgo(1)).execute();
  await forgetOldChecks(db);
  if (!keepUncitedDays) return;

  const before = daysAgo(keepUncitedDays);
  const sessions = await completedBefore(db, before)
    .where(({ exists }) => exists(uncitedPages(db).where('fetched_by', '=', sql<string>`sessions.id`)))
    .execute();
  // One at a time, so that other work gets its turns in between.
  for (const { id } of sessions) await db.transaction().execute((trx) => emptyUnusedPages(trx, id, before));
}

const daysAgo = (days: number): Date => new Date(Date.now() - days * DAY_MS);

/** The sessions that a memory was written in, or takes its source from. */
const REMEMBERED = sql<string>`(
  select named from memories, unnest(array[session_id, substring(source from '"sessionId":"([^"]+)"')]) as named
  where named is not null
)`;

/** Any other session has work left, for which it needs all that it read. A memory may rest on any page of its session. */
const completedBefore = (db: Database, time: Date) =>
  db
    .selectFrom('sessions')
    .select('id')
    .where('completion_reason', 'in', ['budget_complete', 'natural_complete'])
    .where('ended_at', '<', time)
    .where('recheck_of', 'is', null)
    .where('id', 'not in', REMEMBERED);

/** `cited` stays true once any version of a result has cited the page. Only a cited page is lent to other sessions. */
const uncitedPages = (db: Database) =>
  db
    .selectFrom('snapshots')
    .select('snapshots.id')
    .where('origin', '=', 'web')
    .where('hash', '<>', EMPTY_HASH)
    .where(sql<boolean>`not exists (
      select from session_sources where snapshot_id = snapshots.id and (cited or session_id <> snapshots.fetched_by)
    )`);

async function emptyUnusedPages(trx: Database, id: string, before: Date): Promise<void> {
  // A resume waits for this lock, or has come first.
  if (!(await completedBefore(trx, before).where('id', '=', id).forNoKeyUpdate().executeTakeFirst())) return;
  const used = await usedSnapshots(trx, id);
  const pages = await uncitedPages(trx).where('fetched_by', '=', id).execute();
  const unused = pages.map((page) => page.id).filter((pageId) => !used.has(pageId));
  await emptySnapshots(trx, unused, '', 'The text of this page was removed, as nothing had used it.');
}

/** Those that anything stored points into: a claim, a cell, a rival value, a quote that has yet to be checked. */
async function usedSnapshots(db: Database, id: string): Promise<Set<string>> {
  const stored = await db
    .selectFrom('session_states')
    .select(['state', 'findings', selectSourceRows(id)])
    .where('session_id', '=', id)
    .executeTakeFirstOrThrow();
  const versions = await db.selectFrom('documents').select('evidence').where('session_id', '=', id).execute();
  const sources = parseSourceRows(stored.sourceRows);
  const used = new Set<string>();
  for (const packed of [stored.state, stored.findings, ...versions.map(({ evidence }) => evidence)]) {
    if (!packed) continue;
    // A version of a report has its own list of sources, as has whatever was stored before they were rows.
    const record = await unpack<Partial<Pick<Findings, 'sources'>>>(packed);
    const pointedAt = new Set(sourceIdsIn(record));
    for (const source of record.sources ?? sources) if (pointedAt.has(source.id)) used.add(source.snapshotId);
  }
  return used;
}

function sourceIdsIn(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (key === 'sourceId' ? [inner] : sourceIdsIn(inner)));
}
