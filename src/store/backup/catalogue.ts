import { sql } from 'kysely';
import type { Database } from '../store.ts';

export interface Column {
  name: string;
  /** As SQL. */
  type: string;
  /** The sequence that numbers it. */
  sequence: string | null;
}

export interface Table {
  name: string;
  columns: Column[];
}

/** Read from Postgres, so that no new table can be forgotten. The queue has a schema of its own, and is not here. */
export async function listTables(db: Database): Promise<Table[]> {
  const { rows } = await sql<Table>`
    select relname as name, json_agg(json_build_object(
      'name', attname,
      'type', format_type(atttypid, atttypmod),
      'sequence', pg_get_serial_sequence(pg_class.oid::regclass::text, attname)
    ) order by attnum) as columns
    from pg_class
    join pg_namespace on pg_namespace.oid = relnamespace
    join pg_attribute on attrelid = pg_class.oid and attnum > 0 and not attisdropped and attgenerated = ''
    where relkind = 'r' and nspname = current_schema() and relname not like 'kysely_migration%'
    group by relname order by relname`.execute(db);
  return rows;
}

/** For the rest of the transaction, values have one text form, and a server's own time limits do not cut it short. */
export async function prepareTransfer(trx: Database): Promise<void> {
  await sql`select
    set_config('timezone', 'UTC', true), set_config('datestyle', 'ISO', true),
    set_config('intervalstyle', 'postgres', true), set_config('bytea_output', 'hex', true),
    set_config('extra_float_digits', '3', true), set_config('statement_timeout', '0', true),
    set_config('idle_in_transaction_session_timeout', '0', true)`.execute(trx);
}
