import { setTimeout as sleep } from 'node:timers/promises';
import type { Session, WaitOptions } from './contract.ts';

/** A session that ends in this process wakes its waits at once. One that ends in another is noticed by looking. */
const LOOK_EVERY_MS = 1000;

export function createWaits() {
  const sleepers = new Map<AbortController, string>();
  const underWay = new Set<Promise<unknown>>();
  let closed = false;

  async function watch(id: string, read: () => Promise<Session>, options: WaitOptions) {
    const { timeoutMs, signal, onWaiting, isReady } = options;
    const end = Date.now() + timeoutMs;
    for (;;) {
      // Set before reading, so that an ending between the read and the sleep is not missed.
      const alarm = new AbortController();
      const ring = () => alarm.abort();
      sleepers.set(alarm, id);
      signal?.addEventListener('abort', ring);
      try {
        const session = await read();
        const left = end - Date.now();
        if (session.done || session.status === 'awaiting_input' || left <= 0 || closed || signal?.aborted)
          return session;
        if (await isReady?.()) return session;
        onWaiting?.(session);
        await sleep(Math.min(left, LOOK_EVERY_MS), undefined, { signal: alarm.signal }).catch(() => {});
      } finally {
        sleepers.delete(alarm);
        signal?.removeEventListener('abort', ring);
      }
    }
  }

  return {
    untilDone(...args: Parameters<typeof watch>): Promise<Session> {
      const wait = watch(...args).finally(() => underWay.delete(wait));
      underWay.add(wait);
      return wait;
    },
    wake(id: string): void {
      for (const [alarm, watched] of sleepers) if (watched === id) alarm.abort();
    },
    async close(): Promise<void> {
      closed = true;
      for (const alarm of sleepers.keys()) alarm.abort();
      await Promise.allSettled(underWay);
    },
  };
}
