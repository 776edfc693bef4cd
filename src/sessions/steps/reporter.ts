import type { Ports, Snapshot, Snapshots } from '../../research/ports.ts';
import type { OnError } from '../../store/pool.ts';
import type { Database } from '../../store/store.ts';
import { type Turn, updateInTurn } from './turn.ts';

const REPORT_EVERY_MS = 250;

type Activity = Parameters<Ports['report']>[0];

/** Only the latest progress matters, so it is written a few times a second, and not at all in a quick step. */
export function createReporter(db: Database, turn: Turn, onError: OnError) {
  const opened = new Set<string>();
  let newPages = 0;
  let latest: Activity | undefined;
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  function write() {
    timer = undefined;
    // A snapshot that is opened may be one that an earlier step counted. The step's findings give the final count.
    const sourcesRead = Math.max(turn.sourcesRead + newPages, opened.size);
    updateInTurn(db, turn)
      .set({ phase: latest?.phase, detail: latest?.detail, sources_read: sourcesRead, updated_at: new Date() })
      .execute()
      .catch(onError);
  }

  function writeSoon() {
    if (!closed) timer ??= setTimeout(write, REPORT_EVERY_MS);
  }

  function count(snapshot: Snapshot): Snapshot {
    opened.add(snapshot.id);
    writeSoon();
    return snapshot;
  }

  return {
    report(activity: Activity) {
      latest = activity;
      writeSoon();
    },
    /** The same snapshots, each shown to watchers as a source read. */
    counting: (snapshots: Snapshots): Snapshots => ({
      async savePage(url, document) {
        const snapshot = await snapshots.savePage(url, document);
        newPages += 1;
        return count(snapshot);
      },
      load: async (id) => count(await snapshots.load(id)),
    }),
    close() {
      closed = true;
      clearTimeout(timer);
    },
  };
}
