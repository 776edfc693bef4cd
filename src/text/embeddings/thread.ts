import PQueue from 'p-queue';
import { Piscina } from 'piscina';
import { pooledWorker } from '../../package.ts';
import type { LocalModel } from './model-folder.ts';

/** The model takes hundreds of megabytes, which a server that nobody uses gives back. */
const IDLE_MS = 30 * 60_000;
/** More than the model reads. */
const LONGEST_TEXT = 4000;

export interface ModelThread {
  /** Of the texts that are waiting, those of the highest priority go first. */
  embed(texts: string[], priority: number, signal?: AbortSignal): Promise<Float32Array[]>;
  close(): Promise<void>;
}

export function startModelThread(model: LocalModel): ModelThread {
  const pool = new Piscina<{ model: LocalModel; text: string }, Float32Array>({
    ...pooledWorker('embed'),
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: IDLE_MS,
  });
  // The next text reports a thread that died.
  pool.on('error', () => {});
  const turns = new PQueue({ concurrency: 1 });
  const closing = new AbortController();

  return {
    async embed(texts, priority, signal) {
      const vectors: Float32Array[] = [];
      // Each text queues anew, so a search waits for one text and not for a whole batch.
      for (const text of texts) {
        signal?.throwIfAborted();
        const run = () => {
          closing.signal.throwIfAborted();
          return pool.run({ model, text: text.slice(0, LONGEST_TEXT) });
        };
        vectors.push(await turns.add(run, { priority }));
      }
      return vectors;
    },
    async close() {
      closing.abort(new Error('it was closed'));
      await pool.destroy();
    },
  };
}
