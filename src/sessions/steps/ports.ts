import type { Ports } from '../../research/ports.ts';
import type { OnError } from '../../store/pool.ts';
import type { Database } from '../../store/store.ts';
import { openJournal } from './journal.ts';
import { createLedger } from './ledger.ts';
import { createSnapshots, type RecentSnapshots } from './snapshots.ts';
import { type Turn, updateInTurn } from './turn.ts';

const REPORT_EVERY_MS = 250;

export interface World {
  db: Database;
  recent: RecentSnapshots;
  web: Pick<Ports, 'search' | 'reader'>;
  settings: { patienceMs: number };
  onError: OnError;
}

/** What the harness may do during one turn. `close` waits for its calls to settle, and stores what is left. */
export function openPorts(world: World, turn: Turn, controller: AbortController) {
  const { db, recent, web, settings } = world;
  const journal = openJournal(db, turn);
  const ledger = createLedger(db, turn.sessionId, journal, controller);
  const reporter = createReporter(world, turn);
  const ports: Ports = {
    search: web.search,
    reader: web.reader,
    ledger,
    snapshots: createSnapshots(db, recent, turn, journal),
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
