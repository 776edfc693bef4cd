import { type Kysely, sql } from 'kysely';

// SQL cannot open a packed state, so an older session's sources move here when its state is next written.
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`create table source_records (
    session_id text not null references sessions on delete cascade,
    owner_id text not null references users on delete cascade,
    position integer not null,
    record text not null,
    primary key (session_id, position)
  )`.execute(db);
}
