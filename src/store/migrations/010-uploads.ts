import { type Kysely, sql } from 'kysely';

const statements = [
  sql`alter table files
    add column mime_type text not null default 'application/octet-stream',
    add column created_at timestamptz not null default now()`,
  sql`update files set created_at = snapshots.fetched_at from snapshots where snapshots.id = files.id`,
  sql`create index files_by_owner on files (owner_id, created_at)`,
  sql`create table upload_links (
    token_hash text primary key,
    owner_id text not null references users on delete cascade,
    file_name text,
    mime_type text,
    expires_at timestamptz not null
  )`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of statements) await statement.execute(db);
}
