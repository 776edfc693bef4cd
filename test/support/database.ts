import { cpSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { createDatabase } from './postgres.ts';

/** A fresh data folder with a migrated database in it. It is removed when the test run ends. */
export function scratchHome() {
  const home = emptyHome();
  cpSync(inject('templateHome'), home, { recursive: true });
  return home;
}

/** A fresh folder with nothing in it. It is removed when the test run ends. */
export const emptyHome = () => mkdtempSync(join(inject('scratchRoot'), 'home-'));

/** Settings for a store of its own: in a scratch home, or under `npm run test:postgres` in a new database. */
export async function scratchDatabase() {
  const server = process.env.TEST_DATABASE_URL;
  if (!server) return { home: scratchHome(), databaseUrl: undefined };
  return { home: emptyHome(), databaseUrl: await createDatabase(server) };
}

/** The caller closes it. Opening takes about a second, so share one among the tests of a file. */
export const openScratchStore = async () => openStore(await scratchDatabase());
