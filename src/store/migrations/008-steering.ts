import { type Kysely, sql } from 'kysely';

const ofSession = sql`
  id text primary key,
  position bigint generated always as identity,
  session_id text not null references sessions on delete cascade,
  owner_id text not null references users on delete cascade,
  created_at timestamptz not null default now()`;

const statements = [
  sql`alter table sessions add held_at timestamptz`,
  sql`create table notes (
    ${ofSession},
    content json not null,
    status text not null default 'pending',
    revision integer not null default 0,
    updated_at timestamptz not null default now()
  )`,
  sql`create index notes_by_session on notes (session_id, position)`,
  sql`create table messages (${ofSession}, role text not null, text text not null)`,
  sql`create index messages_by_session on messages (session_id, position)`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of statements) await statement.execute(db);
}
