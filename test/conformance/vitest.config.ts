import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/conformance/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    env: { WEBHOUND_PUBLIC_WEB: 'off' },
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
