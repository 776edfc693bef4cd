import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These are slow, or need a browser, an editor's CLI, a model or npm's registry. They have scripts of their own.
    exclude: [
      'test/browser/**',
      'test/conformance/**',
      'test/editors/**',
      'test/embeddings/**',
      'test/install/**',
      'test/local-model/**',
      'test/system/**',
      'test/team/**',
    ],
    globalSetup: ['test/support/global-setup.ts'],
    env: { WEBHOUND_PUBLIC_WEB: 'off', WEBHOUND_BROWSER: 'off', WEBHOUND_EMBEDDINGS: 'off' },
    // Many tests wait on a timer or a child process, so one core is not kept for the runner.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
