import { defineConfig } from 'vitest/config';
import postgres from '../postgres/vitest.config.ts';

export default defineConfig({
  test: { ...postgres.test, include: ['test/team/**/*.test.ts'], exclude: [] },
});
