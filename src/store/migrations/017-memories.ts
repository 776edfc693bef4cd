import { type Kysely, sql } from 'kysely';

const statements = [
  // A search reads every vector of a user, so they stay in their rows, and are not moved out as large values are.
  sql`create table memories (
    owner_id text not null references users on delete cascade,
    id text not null,
    serial integer not null,
    history_id text not null,
    state text not null,
    created_at timestamptz(3) not null,
    retired_at timestamptz(3),
    tags text[] not null,
    written_by text,
    session_id text,
    embedding_model text,
    embedding vector,
    content_hash text not null,
    content text not null,
    short text,
    source text,
    primary key (owner_id, id),
    unique (owner_id, serial)
  ) with (toast_tuple_target = 8160)`,
  sql`create index memories_newest on memories (owner_id, state, created_at, serial)`,
  sql`create index memories_history on memories (history_id)`,
  sql`create unique index memories_one_active on memories (owner_id, history_id) where state = 'active'`,
  sql`create index memories_hash on memories (content_hash)`,
  sql`create index memories_tags on memories using gin (tags) with (fastupdate = off)`,
  sql`create index memories_model on memories (embedding_model) where state = 'active'`,
  sql`create table memory_terms (
    owner_id text not null,
    serial integer not null,
    length integer not null,
    counts jsonb not null,
    primary key (owner_id, serial) include (length),
    foreign key (owner_id, serial) references memories (owner_id, serial) on delete cascade
  )`,
  // With fast updates, each search would also read the list of entries that wait to be merged in.
  sql`create index memory_terms_counts on memory_terms using gin (counts) with (fastupdate = off)`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of statements) await statement.execute(db);
}
