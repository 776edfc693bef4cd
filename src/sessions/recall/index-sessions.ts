import { sql } from 'kysely';
import type { Database } from '../../store/store.ts';
import { indexEntryOf } from '../../text/index-terms.ts';
import { readDocument, readFindings } from '../evidence.ts';
import { ownSession, readSession } from '../status.ts';
import { passagesOf } from './passages.ts';

const ROWS_AT_ONCE = 200;

/** A session at work is indexed once, and again when it has ended: its claims change with every step. */
const IS_BEHIND = sql<boolean>`not exists (
  select from indexed_sessions as indexed
  where session_id = sessions.id and (indexed.step = sessions.step or sessions.ended_at is null)
)`;

/**
 * Brings the index up to date for one user or one session, and gives whether there was anything to do. The tables
 * themselves say what is left, so a crash loses nothing, and no change to a session needs to know of the index.
 */
export async function indexSessions(db: Database, by: 'owner_id' | 'id', value: string): Promise<boolean> {
  const behind = await db
    .selectFrom('sessions')
    .select(['id', 'owner_id'])
    .where(by, '=', value)
    .where('recheck_of', 'is', null)
    .where(IS_BEHIND)
    .execute();
  for (const { id, owner_id } of behind) await db.transaction().execute((trx) => indexSession(trx, owner_id, id));
  return behind.length > 0;
}

async function indexSession(trx: Database, ownerId: string, id: string): Promise<void> {
  // The lock keeps the session from being deleted meanwhile, and holds up nothing else.
  const current = await ownSession(trx, ownerId, id).select('step').forKeyShare().executeTakeFirst();
  if (!current) return;
  // Of two servers that index a session at once, the second waits here and finds it done.
  const claimed = await trx
    .insertInto('indexed_sessions')
    .values({ session_id: id, step: current.step })
    .onConflict((conflict) =>
      conflict.column('session_id').doUpdateSet(current).where('indexed_sessions.step', '<', current.step),
    )
    .returning('step')
    .executeTakeFirst();
  if (!claimed) return;

  const session = await readSession(trx, ownerId, id);
  const report = session.output && (await readDocument(trx, ownerId, id, session.output.id));
  const passages = passagesOf(session, await readFindings(trx, ownerId, id), report?.markdown ?? '');
  await trx.deleteFrom('session_passages').where('session_id', '=', id).execute();
  for (let from = 0; from < passages.length; from += ROWS_AT_ONCE) {
    const rows = passages.slice(from, from + ROWS_AT_ONCE).map(({ field, text, traceId, context = '' }) => ({
      ...{ session_id: id, owner_id: ownerId, field, text, trace_id: traceId },
      ...indexEntryOf(`${text}\n${context}`),
    }));
    await trx.insertInto('session_passages').values(rows).execute();
  }
}
