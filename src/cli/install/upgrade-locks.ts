import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { WebhoundError } from '../../errors.ts';
import { lockHome } from '../../store/embedded/folder.ts';

const POLL_MS = 100;
const DATA_WAIT_MS = 30_000;

/** Undefined while another process is upgrading. The kernel frees the lock, so a killed upgrade leaves none. */
export function tryUpgradeLock(home: string): (() => void) | undefined {
  const fd = openSync(join(home, 'upgrade.lock'), 'a', 0o600);
  if (tryLock(fd)) return () => closeSync(fd);
  closeSync(fd);
  return undefined;
}

export async function upgradeLock(home: string, onWait: () => void): Promise<() => void> {
  for (let tries = 0; ; tries++) {
    const unlock = tryUpgradeLock(home);
    if (unlock) return unlock;
    if (tries === 0) onWait();
    await sleep(POLL_MS);
  }
}

/** Runs `work` while no server has the database open, after waiting for one that is on its way out. */
export async function withDataClosed<Result>(home: string, work: () => Promise<Result>): Promise<Result> {
  const deadline = Date.now() + DATA_WAIT_MS;
  let unlock: (() => void) | undefined;
  while (!unlock) {
    try {
      unlock = lockHome(home);
    } catch (error) {
      if (!(error instanceof WebhoundError) || Date.now() > deadline) throw error;
      await sleep(POLL_MS);
    }
  }
  return work().finally(unlock);
}
