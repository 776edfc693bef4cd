import { randomUUID } from 'node:crypto';
import type { Ports, Snapshot, Snapshots } from '../../research/ports.ts';
import type { OnError } from '../../store/pool.ts';
import type { Database } from '../../store/store.ts';
import { loadSnapshot, takeSnapshot, toSnapshotRow } from '../snapshots.ts';
import { type Journal, openJournal } from './journal.ts';
import { createLedger } from './ledger.ts';
import { type Turn, updateInTurn } from './turn.ts';

const REPORT_EVERY_MS = 250;

export interface World {
  db: Database;
  web: Pick<Ports, 'search' | 'reader'>;
  settings: { patienceMs: number };
  onError: OnError;
}

/** What the harness may do during one turn. `close` waits for its calls to settle, and stores what is left. */
export function openPorts(world: World, turn: Turn, controller: AbortController) {
  const { db, web, settings } = world;
  const journal = openJournal(db, turn);
  const ledger = createLedger(db, turn.sessionId, journal, controller);
  const reporter = createReporter(world, turn);
  const ports: Ports = {
    search: web.search,
    reader: web.reader,
    ledger,
    snapshots: createSnapshots(db, turn, journal),
    now: Date.now,
    signal: controller.signal,
    deadline: turn.deadline?.getTime(),
    patienceMs: settings.patienceMs,
    report: reporter.report,
  };
  return {
    ports,
    async close() {
      reporter.close();
      await ledger.idle();
      await journal.flush();
    },
  };
}

function createSnapshots(db: Database, { ownerId, sessionId }: Turn, journal: Journal): Snapshots {
  const saved = new Map<string, Snapshot>();
  return {
    async savePage(url, document) {
      const snapshot = takeSnapshot({ id: randomUUID(), url, origin: 'web', document });
      journal.attach(await toSnapshotRow(snapshot, ownerId, sessionId));
      saved.set(snapshot.id, snapshot);
      return snapshot;
    },
    load: async (id) => saved.get(id) ?? loadSnapshot(db, ownerId, id),
  };
}

/** Only the latest activity matters, so it is written a few times a second, and not at all in a quick step. */
function createReporter({ db, onError }: World, turn: Turn) {
  let latest: Parameters<Ports['report']>[0];
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  function write() {
    timer = undefined;
    const { phase, detail } = latest;
    updateInTurn(db, turn).set({ phase, detail, updated_at: new Date() }).execute().catch(onError);
  }

  return {
    report(activity: typeof latest) {
      latest = activity;
      if (!closed) timer ??= setTimeout(write, REPORT_EVERY_MS);
    },
    close() {
      closed = true;
      clearTimeout(timer);
    },
  };
}
