import { defineConfig } from 'vitest/config';
import quick from '../../vitest.config.ts';

/** The quick suite, with a database on a Postgres server for each product. */
export default defineConfig({
  test: { ...quick.test, globalSetup: [...quick.test.globalSetup, 'test/postgres/global-setup.ts'] },
});
