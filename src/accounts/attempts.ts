import { sql } from 'kysely';
import type { Database } from '../store/store.ts';

export interface AttemptLimit {
  /** Counts an attempt before it is made, so that parallel ones cannot slip past. False when over the limit. */
  take(): Promise<boolean>;
  /** Gives back an attempt that succeeded. */
  refund(): Promise<void>;
}

/** A fixed window, kept in the database so that it holds across restarts and servers. */
export function limitAttempts(db: Database, name: string, limit: number, windowMs: number): AttemptLimit {
  return {
    async take() {
      const now = new Date();
      await db.deleteFrom('attempt_windows').where('expires_at', '<=', now).execute();
      const { attempts } = await db
        .insertInto('attempt_windows')
        .values({ name, attempts: 1, expires_at: new Date(now.getTime() + windowMs) })
        .onConflict((conflict) => conflict.column('name').doUpdateSet({ attempts: sql`attempt_windows.attempts + 1` }))
        .returning('attempts')
        .executeTakeFirstOrThrow();
      return attempts <= limit;
    },

    async refund() {
      await db
        .updateTable('attempt_windows')
        .set({ attempts: sql`greatest(attempts - 1, 0)` })
        .where('name', '=', name)
        .execute();
    },
  };
}
