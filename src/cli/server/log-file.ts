import { copyFileSync, mkdirSync, openSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, WebhoundError } from '../../errors.ts';

const MAX_LOG_BYTES = 2 * 1024 * 1024;

/** Where a background server's stdout and stderr go. */
export const logPath = (home: string): string => join(home, 'server.log');

export function openLog(home: string): number {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    trimLog(home);
    return openSync(logPath(home), 'a', 0o600);
  } catch (error) {
    throw new WebhoundError('HOME_NOT_WRITABLE', `The data folder ${home} cannot be written (${messageOf(error)}).`, {
      nextAction: 'Set WEBHOUND_HOME to a folder that you own.',
    });
  }
}

/** Moves a full log to `server.log.1`. It is copied and not renamed, because the server keeps it open. */
export function trimLog(home: string): void {
  const path = logPath(home);
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) <= MAX_LOG_BYTES) return;
  copyFileSync(path, `${path}.1`);
  truncateSync(path);
}
