import { type Kysely, sql } from 'kysely';

const statements = [
  sql`create table indexed_sessions (
    session_id text primary key references sessions on delete cascade,
    step integer not null
  )`,
  // A search reads every vector of a user, so they stay in their rows, and are not moved out as large values are.
  sql`create table session_passages (
    serial bigint generated always as identity primary key,
    session_id text not null references sessions on delete cascade,
    owner_id text not null references users on delete cascade,
    field text not null,
    trace_id text,
    length integer not null,
    embedding_model text,
    embedding vector,
    counts jsonb not null,
    text text not null
  ) with (toast_tuple_target = 8160)`,
  sql`create index session_passages_by_session on session_passages (session_id)`,
  sql`create index session_passages_by_owner on session_passages (owner_id) include (length)`,
  sql`create index session_passages_model on session_passages (embedding_model)`,
  sql`create index session_passages_counts on session_passages using gin (counts) with (fastupdate = off)`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of statements) await statement.execute(db);
}
