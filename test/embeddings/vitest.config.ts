import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/embeddings/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    env: { WEBHOUND_PUBLIC_WEB: 'off' },
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
