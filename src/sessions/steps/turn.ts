import { sql } from 'kysely';
import { jsonArrayFrom } from 'kysely/helpers/postgres';
import type { Database } from '../../store/store.ts';
import { selectSourceRows } from '../stored/sources.ts';
import type { StepJob } from '../transitions.ts';

/** One worker's attempt at one step. It may write to its session for as long as the session's fence is its own. */
export type Turn = NonNullable<Awaited<ReturnType<typeof beginTurn>>>;

/** Fences out any earlier worker and loads what the step needs. Gives nothing for a job that is stale. */
export function beginTurn(db: Database, { sessionId, step }: StepJob) {
  return db
    .updateTable('sessions')
    .set({ fence: sql`fence + 1`, tries: sql`tries + 1`, step_started_at: sql`now()`, waiting_until: null })
    .where('id', '=', sessionId)
    .where('step', '=', step)
    .where('status', '=', 'researching')
    .returning(['id as sessionId', 'owner_id as ownerId', 'step', 'fence', 'tries', 'brief', 'deadline'])
    .returning(['sources_read as sourcesRead', 'alerts', 'recheck_of as recheckOf'])
    .returning(({ selectFrom }) => [
      selectFrom('session_states').select('state').where('session_id', '=', sessionId).as('state'),
      selectSourceRows(sessionId),
      jsonArrayFrom(
        selectFrom('steering')
          .select(['id', 'content'])
          .where('session_id', '=', sessionId)
          .where('taken', '=', false)
          .orderBy('id'),
      ).as('steering'),
      jsonArrayFrom(
        selectFrom('notes')
          .select(['id', 'revision', 'content'])
          .where('session_id', '=', sessionId)
          .where('status', '=', 'pending')
          .orderBy('position'),
      ).as('notes'),
    ])
    .executeTakeFirst();
}

/** An update that changes nothing once the turn is over. */
export const updateInTurn = (db: Database, { sessionId, fence }: Turn) =>
  db.updateTable('sessions').where('id', '=', sessionId).where('fence', '=', fence);
