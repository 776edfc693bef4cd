import { type Kysely, sql } from 'kysely';

// A recheck is a row of `sessions`, so that the ledger, credits and the queue treat it like any other work.
const statements = [
  sql`alter table sessions add column recheck_of text references sessions on delete cascade`,
  sql`create index rechecks_by_session on sessions (recheck_of, created_at) where recheck_of is not null`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of statements) await statement.execute(db);
}
