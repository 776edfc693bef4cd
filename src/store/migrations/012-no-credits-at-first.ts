import { type Kysely, sql } from 'kysely';

/** No limit means no cap, which nobody but the owner may have without being given it. */
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`alter table users alter credit_limit set default 0`.execute(db);
  await sql`update users set credit_limit = 0 where credit_limit is null and not is_owner`.execute(db);
}
