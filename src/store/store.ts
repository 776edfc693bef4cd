import { Kysely } from 'kysely';
import type { Settings } from '../settings.ts';
import { TextSafeDialect } from './dialect.ts';
import { prepareHome } from './home.ts';
import { migrate } from './migrate.ts';
import type { OnError, Pool } from './pool.ts';
import { type Queues, startQueues } from './queue.ts';
import type { Tables } from './tables/tables.ts';

/** The embedded database has one connection: inside a transaction use only `trx`, and wait for nothing else. */
export type Database = Kysely<Tables>;

export interface Store {
  kind: 'pglite' | 'postgres';
  db: Database;
  openQueue: Queues['open'];
  close(): Promise<void>;
}

type StoreSettings = Pick<Settings, 'home' | 'databaseUrl'>;

/** Opens the database, and brings it up to date. */
export async function openStore(settings: StoreSettings, onError: OnError = console.error): Promise<Store> {
  prepareHome(settings.home);
  const kind = settings.databaseUrl ? 'postgres' : 'pglite';
  const pool = await openPool(settings, onError);
  try {
    const db = new Kysely<Tables>({ dialect: new TextSafeDialect({ pool }) });
    await migrate(db);
    const queues = await startQueues(pool, kind === 'pglite', onError);
    let closing: Promise<void> | undefined;
    return { kind, db, openQueue: queues.open, close: () => (closing ??= queues.close().finally(() => db.destroy())) };
  } catch (error) {
    await pool.end();
    throw error;
  }
}

// Only the driver in use is loaded.
async function openPool({ home, databaseUrl }: StoreSettings, onError: OnError): Promise<Pool> {
  if (databaseUrl) return (await import('./postgres.ts')).connectToPostgres(databaseUrl, onError);
  return (await import('./embedded/pglite.ts')).openEmbedded(home, onError);
}
