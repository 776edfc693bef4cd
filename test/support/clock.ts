import { onTestFinished, vi } from 'vitest';

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

/** Moves the date forward, and stops it there until the test ends. Timers run as usual. */
export function skipAhead(milliseconds) {
  vi.setSystemTime(Date.now() + milliseconds);
  onTestFinished(() => vi.useRealTimers());
}
