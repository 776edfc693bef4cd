import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { inject } from 'vitest';
import { openStore } from '../../src/store/store.ts';

/** A fresh data folder with a migrated database in it. It is removed when the test run ends. */
export function scratchHome() {
  const home = emptyHome();
  cpSync(inject('templateHome'), home, { recursive: true });
  return home;
}

/** A fresh folder with nothing in it. It is removed when the test run ends. */
export const emptyHome = () => mkdtempSync(join(inject('scratchRoot'), 'home-'));

/** Settings for a store of its own: in a scratch home, or in a new database on the server in TEST_DATABASE_URL. */
export async function scratchDatabase() {
  const server = process.env.TEST_DATABASE_URL;
  if (!server) return { home: scratchHome(), databaseUrl: undefined };
  const name = `webhound_test_${randomUUID().replaceAll('-', '')}`;
  const client = new pg.Client(server);
  await client.connect();
  await client.query(`create database ${name}`).finally(() => client.end());
  return { home: emptyHome(), databaseUrl: Object.assign(new URL(server), { pathname: name }).href };
}

/** The caller closes it. Opening takes about a second, so share one among the tests of a file. */
export const openScratchStore = async () => openStore(await scratchDatabase());
