import { type Kysely, sql } from 'kysely';

// Several sessions can now have fetched one snapshot, so who read it, and when, moves to `session_sources`.
const statements = [
  sql`alter table session_sources add column read_at timestamptz`,
  sql`insert into session_sources (session_id, owner_id, snapshot_id, cited, read_at)
    select fetched_by, owner_id, id, false, fetched_at from snapshots where fetched_by is not null
    on conflict (session_id, snapshot_id) do update set read_at = excluded.read_at`,
  // Migrations share a transaction, and a table cannot be altered while it has checks pending.
  sql`set constraints session_sources_snapshot_id_fkey immediate`,
  sql`alter table snapshots drop column fetched_by`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of statements) await statement.execute(db);
}
