import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`create table service_gates (
    service text primary key,
    paused_until double precision not null default 0,
    next_start_at double precision not null default 0,
    spent_until double precision[] not null default '{}'
  )`.execute(db);
}
