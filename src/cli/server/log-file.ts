import { copyFileSync, openSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { prepareHome, unusableHome } from '../../store/home.ts';

const MAX_LOG_BYTES = 2 * 1024 * 1024;

/** Where a background server's stdout and stderr go. */
export const logPath = (home: string): string => join(home, 'server.log');

export function openLog(home: string): number {
  prepareHome(home);
  try {
    trimLog(home);
    return openSync(logPath(home), 'a', 0o600);
  } catch (error) {
    throw unusableHome(home, error);
  }
}

/** Moves a full log to `server.log.1`. It is copied and not renamed, because the server keeps it open. */
export function trimLog(home: string): void {
  const path = logPath(home);
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) <= MAX_LOG_BYTES) return;
  copyFileSync(path, `${path}.1`);
  truncateSync(path);
}
