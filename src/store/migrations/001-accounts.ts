import { type Kysely, sql } from 'kysely';

const statements = [
  sql`create table users (
    id text primary key,
    name text not null,
    is_owner boolean not null default false,
    created_at timestamptz not null default now()
  )`,
  // Two servers that start at once must not make an owner each.
  sql`create unique index users_one_owner on users (is_owner) where is_owner`,
  sql`create table api_keys (
    id text primary key,
    owner_id text not null references users on delete cascade,
    name text not null,
    prefix text not null,
    hash text not null unique,
    created_at timestamptz not null default now(),
    last_used_at timestamptz
  )`,
  sql`create table sign_in_tickets (
    hash text primary key,
    kind text not null,
    owner_id text not null references users on delete cascade,
    next text not null,
    expires_at timestamptz not null
  )`,
  sql`create table browser_sessions (
    hash text primary key,
    owner_id text not null references users on delete cascade,
    expires_at timestamptz not null
  )`,
  sql`create table attempt_windows (
    name text primary key,
    attempts integer not null,
    expires_at timestamptz not null
  )`,
  sql`create table oauth_records (
    kind text not null,
    hash text not null,
    owner_id text references users on delete cascade,
    grant_id text,
    payload text not null,
    consumed_at timestamptz,
    expires_at timestamptz,
    primary key (kind, hash)
  )`,
  sql`create index oauth_records_grant on oauth_records (grant_id) where grant_id is not null`,
  sql`create table server_secrets (name text primary key, value text not null)`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of statements) await statement.execute(db);
}
