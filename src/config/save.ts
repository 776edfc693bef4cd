import { closeSync, openSync } from 'node:fs';
import { EOL } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { WebhoundError } from '../errors.ts';
import { prepareHome, unusableHome } from '../store/home.ts';
import { replacePrivateFile } from '../store/rename.ts';
import { type Line, lineFor, readLines, settingsPath } from './file.ts';

const LOCK_POLL_MS = 20;

/** Saves values that have been checked, or removes those that are undefined. Every other line stays as it is. */
export async function saveSettings(home: string, changes: Record<string, string | undefined>): Promise<void> {
  prepareHome(home);
  try {
    // Without it, one of two commands that run at once would lose its change.
    const lock = openSync(join(home, 'settings.lock'), 'a', 0o600);
    try {
      while (!tryLock(lock)) await sleep(LOCK_POLL_MS);
      const lines = Object.entries(changes).reduce(withChange, readLines(home));
      replacePrivateFile(settingsPath(home), lines.map(({ text }) => text + EOL).join(''));
    } finally {
      closeSync(lock);
    }
  } catch (error) {
    throw error instanceof WebhoundError ? error : unusableHome(home, error);
  }
}

function withChange(lines: Line[], [name, value]: [string, string | undefined]): Line[] {
  const others = lines.filter(({ entry }) => entry?.name !== name);
  if (value === undefined) return others;
  const text = lineFor(name, value);
  if (!text)
    throw new WebhoundError('INVALID_SETTING', `${name} must be one line of plain text.`, {
      nextAction: 'Nothing was changed.',
    });
  const place = lines.findIndex(({ entry }) => entry?.name === name);
  others.splice(place < 0 ? others.length : place, 0, { text, entry: { name, value } });
  return others;
}
