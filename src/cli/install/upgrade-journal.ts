import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renameWhenFree } from '../../store/rename.ts';
import type { Build } from './layout.ts';
import type { Backup } from './upgrade-backup.ts';

/** A built Webhound: an installed build, or a clone. */
export interface Program {
  root: string;
  stamp: string;
  version: string;
}

/** Where an upgrade must end up if it is cut short now. It is written before each step that would make that differ. */
export interface Journal {
  outcome: 'undone' | 'finished';
  /** The data to put back. */
  restore?: Backup;
  /** The build for the launcher to run. */
  current?: Build;
  /** The program to start. */
  start?: Program;
  /** Set once the data is as it should be, so that a server may open it. */
  mayServe?: boolean;
}

const journalPath = (home: string): string => join(home, 'upgrade.json');

export const hasJournal = (home: string): boolean => existsSync(journalPath(home));

export function readJournal(home: string): Journal | undefined {
  try {
    return JSON.parse(readFileSync(journalPath(home), 'utf8'));
  } catch (error) {
    if (hasJournal(home)) throw error;
    return undefined;
  }
}

export function writeJournal(home: string, journal: Journal): void {
  const draft = `${journalPath(home)}.new`;
  writeFileSync(draft, JSON.stringify(journal), { mode: 0o600, flush: true });
  renameWhenFree(draft, journalPath(home));
}

export const removeJournal = (home: string): void => rmSync(journalPath(home), { force: true });
