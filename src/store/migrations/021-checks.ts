import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`create table checks (
    id text primary key,
    owner_id text not null references users on delete cascade,
    ending bytea,
    touched_at timestamptz not null default now()
  )`.execute(db);
}
