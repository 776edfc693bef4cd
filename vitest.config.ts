import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These need a browser or an editor's CLI, and have scripts of their own.
    exclude: ['test/browser/**', 'test/editors/**'],
    globalSetup: ['test/support/global-setup.ts'],
    env: { WEBHOUND_PUBLIC_WEB: 'off' },
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
