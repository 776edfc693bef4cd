// Preloaded into the server under test, so that any build can be measured from the inside.
// On SIGUSR2 it writes the main thread's longest hold since the signal before, to the file in USAGE_FILE.

import { renameSync, writeFileSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';

const RESOLUTION_MS = 10;

if (isMainThread) {
  const file = process.env.USAGE_FILE ?? 'usage.json';
  const delay = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
  delay.enable();
  process.on('SIGUSR2', () => {
    // A hold that has just ended is only recorded at the monitor's next tick.
    setTimeout(() => {
      writeFileSync(`${file}.part`, JSON.stringify({ holdMs: delay.max / 1e6 }));
      delay.reset();
      // The monitor also misses a hold that begins before its first tick.
      setTimeout(() => renameSync(`${file}.part`, file), 2 * RESOLUTION_MS);
    }, 2 * RESOLUTION_MS);
  });
}
