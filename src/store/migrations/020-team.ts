import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`alter table users
    add column email text unique,
    add column password_hash text,
    add column company_identity text unique,
    add column disabled_at timestamptz`.execute(db);
}
