import { LRUCache } from 'lru-cache';
import type { Snapshot, Snapshots } from '../../research/ports.ts';
import type { Database } from '../../store/store.ts';
import { loadSnapshot, pageSnapshotId, takeSnapshot, toSnapshotRow } from '../snapshots.ts';
import type { Journal } from './journal.ts';
import type { Turn } from './turn.ts';

const REMEMBERED_CHARACTERS = 64_000_000;
const REMEMBER_FOR_MS = 60_000;

export type RecentSnapshots = LRUCache<string, Snapshot>;

/** Each step of a session looks at the same sources again. An idle server holds none of them. */
export const rememberRecentSnapshots = (): RecentSnapshots =>
  new LRUCache({
    maxSize: REMEMBERED_CHARACTERS,
    sizeCalculation: ({ document }) =>
      document.text.length + 100 * (1 + document.blocks.length + document.links.length),
    ttl: REMEMBER_FOR_MS,
    ttlAutopurge: true,
  });

export function createSnapshots(db: Database, recent: RecentSnapshots, turn: Turn, journal: Journal): Snapshots {
  const { ownerId, sessionId, fence } = turn;
  // Sessions share a page, but each has its own time of reading it.
  const keyOf = (id: string) => `${sessionId} ${id}`;
  // An upload can be deleted between steps, so no later step may be given this one's copy.
  const uploadKeyOf = (id: string) => `${sessionId} ${fence} ${id}`;
  function remember(snapshot: Snapshot): Snapshot {
    recent.set(snapshot.origin === 'file' ? uploadKeyOf(snapshot.id) : keyOf(snapshot.id), snapshot);
    return snapshot;
  }

  return {
    async savePage(url, document) {
      const snapshot = takeSnapshot({ id: pageSnapshotId(ownerId, url, document), url, origin: 'web', document });
      journal.attach(await toSnapshotRow(snapshot, ownerId));
      return remember(snapshot);
    },
    async load(id) {
      const remembered = recent.get(keyOf(id)) ?? recent.get(uploadKeyOf(id));
      if (remembered) return remembered;
      // It may have been saved a moment ago, and not be written yet.
      await journal.flush();
      return remember(await loadSnapshot(db, ownerId, id, sessionId));
    },
  };
}
