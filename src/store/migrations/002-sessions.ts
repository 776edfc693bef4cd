import { type Kysely, sql } from 'kysely';

const owner = sql`owner_id text not null references users on delete cascade`;
const session = sql`session_id text not null references sessions on delete cascade`;

const statements = [
  sql`create table sessions (
    id text primary key,
    ${owner},
    kind text not null,
    brief json not null,
    idempotency_key text,
    request_hash text not null,
    status text not null,
    completion_reason text,
    alerts json not null default '[]',
    budget bigint not null,
    spent bigint not null default 0 check (spent between 0 and budget),
    billed bigint not null default 0,
    max_minutes double precision,
    deadline timestamptz,
    step integer not null default 0,
    fence integer not null default 0,
    tries integer not null default 0,
    phase text not null,
    detail text not null,
    cycle integer not null default 0,
    waiting_until timestamptz,
    sources_read integer not null default 0,
    claim_count integer not null default 0,
    worked_ms bigint not null default 0,
    step_started_at timestamptz,
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now(),
    ended_at timestamptz,
    unique (owner_id, idempotency_key)
  )`,
  sql`create index sessions_by_owner on sessions (owner_id, created_at)`,
  sql`create table session_states (${session} primary key, ${owner}, state bytea not null, findings bytea)`,
  sql`create table steering (
    id bigint generated always as identity,
    ${session},
    ${owner},
    content json not null,
    taken boolean not null default false,
    created_at timestamptz not null default now(),
    primary key (session_id, id)
  )`,
  sql`create table documents (
    id text primary key,
    ${session},
    ${owner},
    step integer not null,
    kind text not null,
    name text not null,
    markdown text not null,
    line_count integer not null,
    word_count integer not null,
    created_at timestamptz not null default now()
  )`,
  sql`create index documents_by_session on documents (session_id, step)`,
  sql`create table snapshots (
    id text primary key,
    ${owner},
    fetched_by text references sessions on delete set null,
    origin text not null,
    url text not null,
    hash text not null,
    fetched_at timestamptz not null,
    document bytea not null
  )`,
  sql`create index snapshots_by_session on snapshots (fetched_by)`,
  sql`create table files (
    id text primary key references snapshots on delete cascade,
    ${owner},
    name text not null,
    size_bytes integer not null,
    format text not null,
    warnings json not null
  )`,
  sql`create table session_sources (
    ${session},
    snapshot_id text not null references snapshots deferrable initially deferred,
    ${owner},
    cited boolean not null,
    primary key (session_id, snapshot_id)
  )`,
  sql`create index session_sources_by_snapshot on session_sources (snapshot_id)`,
  // These arrive compressed, and Postgres need not try again.
  sql`alter table session_states alter state set storage external, alter findings set storage external`,
  sql`alter table snapshots alter document set storage external`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of statements) await statement.execute(db);
}
