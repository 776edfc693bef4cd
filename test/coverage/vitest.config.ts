import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import quick from '../../vitest.config.ts';

/** The quick suite and the system suite together, with all of src/ counted. */
export default defineConfig({
  test: {
    ...quick.test,
    exclude: quick.test.exclude.filter((pattern) => pattern !== 'test/system/**'),
    env: { ...quick.test.env, NODE_V8_COVERAGE: resolve('coverage/built') },
    coverage: {
      enabled: true,
      provider: 'custom',
      customProviderModule: 'test/coverage/provider.ts',
      include: ['src/**/*.ts'],
      reporter: ['text-summary', 'json-summary', 'html'],
      reportOnFailure: true,
      thresholds: { lines: 91, functions: 88, branches: 75 },
    },
  },
});
