import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`alter table users add column charged_for_searches bigint not null default 0`.execute(db);
}
