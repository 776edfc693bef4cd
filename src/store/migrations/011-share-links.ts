import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`create table share_links (
    session_id text primary key references sessions on delete cascade,
    token text not null unique,
    page bytea not null
  )`.execute(db);
}
