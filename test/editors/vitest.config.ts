import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/editors/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    env: { WEBHOUND_PUBLIC_WEB: 'off' },
    // The manifests name one port, so only one server can run.
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
