import { randomUUID } from 'node:crypto';
import type { EventEmitter } from 'node:events';
import { chmodSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { renameWhenFree } from './rename.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const DRAFT_NAME = /^\.webhound-[0-9a-f]{8}\.partial$/;
const ABANDONED_MS = 3_600_000;

export interface Draft {
  path: string;
  /** Removes the file, unless it has been renamed. Call it on every path. */
  discard(): void;
}

const openDrafts = new Set<Draft>();

function discardAll(): void {
  for (const draft of openDrafts) draft.discard();
}

/** Another listener means that the process ends in its own time. */
function exitAtSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) === 1) process.exit(128 + constants.signals[signal]);
}

function setListeners(method: 'prependListener' | 'off'): void {
  const emitter: EventEmitter = process;
  emitter[method]('exit', discardAll);
  for (const signal of SIGNALS) emitter[method](signal, exitAtSignal);
}

/** A name beside `target` to write under. The file is removed also when the process exits or is interrupted. */
export function draftFor(target: string): Draft {
  removeAbandoned(dirname(target));
  const draft: Draft = {
    path: join(dirname(target), `.webhound-${randomUUID().slice(0, 8)}.partial`),
    discard() {
      openDrafts.delete(draft);
      if (openDrafts.size === 0) setListeners('off');
      try {
        rmSync(draft.path, { force: true });
      } catch {
        // The failure that led here is the one to report.
      }
    },
  };
  if (openDrafts.size === 0) setListeners('prependListener');
  openDrafts.add(draft);
  return draft;
}

/** What a process left that was killed outright. */
function removeAbandoned(folder: string): void {
  try {
    for (const name of readdirSync(folder).filter((name) => DRAFT_NAME.test(name))) {
      if (statSync(join(folder, name)).mtimeMs < Date.now() - ABANDONED_MS) rmSync(join(folder, name));
    }
  } catch {
    // A folder that cannot be tidied may still be written to.
  }
}

/**
 * Replaces no file until the content of all is on disk. A link is followed, and a file that is replaced keeps its
 * mode. A pipe or a device, which cannot be replaced, is written to.
 */
export function writeWholeFiles(files: Record<string, string | Uint8Array>, newMode = 0o666): void {
  const drafts = new Map<Draft, string>();
  try {
    for (const [path, content] of Object.entries(files)) {
      const old = statSync(path, { throwIfNoEntry: false });
      if (old && !old.isFile()) {
        writeFileSync(path, content);
        continue;
      }
      const target = old ? realpathSync(path) : path;
      const draft = draftFor(target);
      drafts.set(draft, target);
      writeFileSync(draft.path, content, { flag: 'wx', mode: old?.mode ?? newMode, flush: true });
      if (old) chmodSync(draft.path, old.mode);
    }
    for (const [draft, target] of drafts) renameWhenFree(draft.path, target);
  } finally {
    for (const draft of drafts.keys()) draft.discard();
  }
}
