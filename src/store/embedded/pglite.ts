import { join } from 'node:path';
import type { PostgresPoolClient } from 'kysely';
import { WebhoundError } from '../../errors.ts';
import { unusableHome } from '../home.ts';
import type { OnError, Pool } from '../pool.ts';
import { adoptRestored, lockHome, refuseForeignFolder, refuseNewerFolder, refuseOlderPostgres } from './folder.ts';
import { type DatabaseThread, startThread } from './thread.ts';
import { scheduleUpkeep } from './upkeep.ts';

/** Opens the database inside the data folder, creating it the first time. */
export async function openEmbedded(home: string, onError: OnError): Promise<Pool> {
  const folder = join(home, 'database');
  let unlock: (() => void) | undefined;
  let thread: DatabaseThread;
  try {
    unlock = lockHome(home);
    adoptRestored(home);
    refuseForeignFolder(folder);
    refuseNewerFolder(folder);
    refuseOlderPostgres(folder);
    thread = await startThread(folder);
  } catch (error) {
    unlock?.();
    throw error instanceof WebhoundError ? error : unusableHome(home, error);
  }

  const pool = poolOfOne(thread, () => startThread(folder));
  const stopUpkeep = scheduleUpkeep(pool, onError);
  return {
    ...pool,
    async end() {
      await stopUpkeep();
      await pool.end().finally(unlock);
    },
  };
}

/** PGlite has one connection. Callers take turns at it, so no statement lands in another's transaction. */
function poolOfOne(first: DatabaseThread, restart: () => Promise<DatabaseThread>): Pool {
  let thread = first;
  let lastTurn = Promise.resolve();
  let ended = false;

  async function takeTurn(): Promise<() => void> {
    if (ended) throw new Error('The database is closed');
    const previous = lastTurn;
    let release = () => {};
    lastTurn = new Promise((resolve) => {
      release = resolve;
    });
    await previous;
    return release;
  }

  async function connect() {
    const release = await takeTurn();
    try {
      if (!thread.alive) thread = await restart();
    } catch (error) {
      release();
      throw error;
    }
    return { release, query: (sql: string, parameters: readonly unknown[] = []) => thread.ask({ sql, parameters }) };
  }

  return {
    // Kysely's type also has a form of `query` for cursors, which it uses only when given a cursor class.
    connect: connect as unknown as () => Promise<PostgresPoolClient>,
    async executeSql(text, values) {
      const client = await connect();
      try {
        return await client.query(text, values);
      } catch (error) {
        // The text may have begun a transaction, which would fail every later statement.
        if (thread.alive) await client.query('rollback');
        throw error;
      } finally {
        client.release();
      }
    },
    async end() {
      const turn = takeTurn();
      ended = true;
      await turn;
      await thread.close();
    },
  };
}
