import { sql } from 'kysely';
import { lockName } from '../store/lock.ts';
import type { Queue } from '../store/queue.ts';
import type { Database } from '../store/store.ts';
import type { StepJob } from './transitions.ts';

/** A backup has no jobs, as their tables are pg-boss's to change. Each session at work that lacks one gets it here. */
export function requeueSessions(db: Database, queue: Queue<StepJob>): Promise<void> {
  return db.transaction().execute(async (trx) => {
    // Of two servers that start at once, the second must see the first one's jobs.
    await lockName(trx, 'requeue');
    const sessions = await trx
      .selectFrom('sessions')
      .select(['id', 'owner_id', 'step', 'waiting_until'])
      .where('status', '=', 'researching')
      .where(sql<boolean>`not exists (
        select from pgboss.job
        where state <= 'active' and data ->> 'sessionId' = sessions.id and data ->> 'step' = sessions.step::text
      )`)
      .execute();
    for (const { id, owner_id, step, waiting_until } of sessions)
      await queue.send(trx, owner_id, { sessionId: id, step }, waiting_until?.getTime());
  });
}
