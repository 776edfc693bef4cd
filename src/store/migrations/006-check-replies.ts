import { type Kysely, sql } from 'kysely';

const checkReplies = sql`create table check_replies (
  owner_id text not null references users on delete cascade,
  key_hash text not null,
  result text not null,
  created_at timestamptz not null default now(),
  primary key (owner_id, key_hash)
)`;

export async function up(db: Kysely<unknown>): Promise<void> {
  await checkReplies.execute(db);
}
