import { vi } from 'vitest';

/** Retries a check until it holds. */
export const eventually = (check) => vi.waitFor(check, { timeout: 180_000, interval: 20 });
