import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These need a browser, an editor's CLI or npm's registry, and have scripts of their own.
    exclude: ['test/browser/**', 'test/editors/**', 'test/install/**'],
    globalSetup: ['test/support/global-setup.ts'],
    env: { WEBHOUND_PUBLIC_WEB: 'off' },
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
