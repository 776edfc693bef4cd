import { type Kysely, sql } from 'kysely';
import { appliedMigrations, MIGRATION_NAMES } from '../migrate.ts';
import { MIGRATIONS } from '../migrations/list.ts';
import type { Database } from '../store.ts';
import { SETTING_PREFIX } from '../tables/accounts.ts';
import { listTables, prepareTransfer, type Table } from './catalogue.ts';
import type { Row, Summary } from './format.ts';
import { readBackup } from './read.ts';

/**
 * Replaces Webhound's tables with a backup's, in one transaction: it builds the schema that the backup had, fills it,
 * and migrates from there. Gives the names of the backup's tables that are another program's, and were left out.
 */
export function load(db: Database, path: string, backup: Summary, withSettings: boolean): Promise<string[]> {
  return db.transaction().execute(async (trx) => {
    await prepareTransfer(trx);
    await dropOurs(trx);
    const others = new Set((await listTables(trx)).map(({ name }) => name));
    await sql`create table kysely_migration (name varchar(255) primary key, timestamp varchar(255) not null)`.execute(
      trx,
    );
    await apply(
      trx,
      MIGRATION_NAMES.filter((name) => backup.migrations.includes(name)),
    );
    const tables = (await listTables(trx)).filter(({ name }) => !others.has(name));

    const putRulesBack = await suspendRules(trx, tables);
    // A migration may have put rows in, which the backup has too.
    await sql`truncate ${sql.join(tables.map(({ name }) => sql.id(name)))}`.execute(trx);
    await readBackup(path, async (start, rows) => {
      const table = tables.find(({ name }) => name === start.table);
      if (table) await insert(trx, table, start.columns, rows);
    });
    for (const table of tables) await finish(trx, table, backup.rows[table.name]);
    await putRulesBack();

    await apply(
      trx,
      MIGRATION_NAMES.filter((name) => !backup.migrations.includes(name)),
    );
    if (!withSettings) await trx.deleteFrom('server_secrets').where('name', 'like', `${SETTING_PREFIX}%`).execute();
    return Object.keys(backup.rows).filter((name) => !tables.some((table) => table.name === name));
  });
}

/** Kysely's migrator would commit by itself, so this keeps its record for it. */
async function apply(trx: Database, names: string[]): Promise<void> {
  for (const name of names) {
    await MIGRATIONS[name]?.up(trx as Kysely<unknown>);
    await sql`insert into kysely_migration values (${name}, ${new Date().toISOString()})`.execute(trx);
  }
}

/** The database may hold other programs' tables. Running its migrations in an empty schema shows which are ours. */
async function dropOurs(trx: Database): Promise<void> {
  const applied = await appliedMigrations(trx);
  await sql`savepoint probe`.execute(trx);
  await sql`create schema webhound_probe`.execute(trx);
  await sql`select set_config('search_path', 'webhound_probe,' || current_setting('search_path'), true)`.execute(trx);
  for (const name of applied) await MIGRATIONS[name]?.up(trx as Kysely<unknown>);
  const { rows } = await sql<{ type: string; names: string }>`
    select type, string_agg(replace(identity, 'webhound_probe.', ''), ', ') as names
    from pg_depend, pg_identify_object(classid, objid, 0)
    where refclassid = 'pg_namespace'::regclass and refobjid = 'webhound_probe'::regnamespace
    group by type order by type <> 'view', type <> 'table'`.execute(trx);
  await sql`rollback to savepoint probe`.execute(trx);
  for (const { type, names } of rows) await sql.raw(`drop ${type} if exists ${names}`).execute(trx);
  await sql`drop table if exists kysely_migration`.execute(trx);
}

/** So that rows can arrive in any order, and set nothing off. Putting the foreign keys back checks every row. */
async function suspendRules(trx: Database, tables: Table[]): Promise<() => Promise<void>> {
  const { rows: keys } = await sql<{ table: string; name: string; rule: string }>`
    select relname as table, conname as name, pg_get_constraintdef(pg_constraint.oid) as rule
    from pg_constraint join pg_class on pg_class.oid = conrelid
    where contype = 'f' and pg_table_is_visible(conrelid) and relname = any(${tables.map(({ name }) => name)}::text[])
  `.execute(trx);
  for (const { table, name } of keys)
    await sql`alter table ${sql.id(table)} drop constraint ${sql.id(name)}`.execute(trx);
  for (const { name } of tables) await sql`alter table ${sql.id(name)} disable trigger user`.execute(trx);
  return async () => {
    for (const { name } of tables) await sql`alter table ${sql.id(name)} enable trigger user`.execute(trx);
    for (const { table, name, rule } of keys)
      await sql`alter table ${sql.id(table)} add constraint ${sql.id(name)} ${sql.raw(rule)}`.execute(trx);
  };
}

async function insert(trx: Database, table: Table, names: string[], rows: Row[]): Promise<void> {
  const values = names.map((name, place) => {
    const column = table.columns.find((column) => column.name === name);
    if (!column) throw new Error(`the table ${table.name} has no column ${name}`);
    return sql`(value ->> ${sql.lit(place)})::${sql.raw(column.type)}`;
  });
  await sql`
    insert into ${sql.id(table.name)} (${sql.join(names.map((name) => sql.id(name)))}) overriding system value
    select ${sql.join(values)} from jsonb_array_elements(${JSON.stringify(rows)}::text::jsonb)`.execute(trx);
}

async function finish(trx: Database, { name, columns }: Table, expected: number | undefined): Promise<void> {
  const { rows } = await sql<{ count: number }>`select count(*) from ${sql.id(name)}`.execute(trx);
  if (rows[0]?.count !== expected) throw new Error(`the table ${name} did not come out as the backup lists it`);
  for (const column of columns.filter(({ sequence }) => sequence))
    await sql`select setval(${column.sequence}::text::regclass, max(${sql.id(column.name)})) from ${sql.id(name)}`.execute(
      trx,
    );
  await sql`analyze ${sql.id(name)}`.execute(trx);
}
