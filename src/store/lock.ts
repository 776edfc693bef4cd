import { sql } from 'kysely';
import type { Database } from './store.ts';

/** Waits until no other transaction, in any process, holds the lock of this name. It is held until `trx` ends. */
export async function lockName(trx: Database, name: string): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`.execute(trx);
}
