// The time and memory of the embedding model in use, and how long it keeps the main thread from other work.

import { monitorEventLoopDelay } from 'node:perf_hooks';
import { print } from '../src/cli/terminal.ts';
import { createEmbedder } from '../src/models/embeddings/embedder.ts';
import { readSettings } from '../src/settings.ts';

const ROUNDS = 20;
const WORDS = 'the team moved its nightly builds to a faster machine after two releases were late'.split(' ');

const embedder = createEmbedder(readSettings());

async function msToEmbed(words: number): Promise<number> {
  const text = Array.from({ length: words }, (_, index) => WORDS[index % WORDS.length]).join(' ');
  const start = performance.now();
  const embedded = await embedder.embed([text], 'passage');
  if (!embedded.ok) throw new Error(embedded.reason);
  return performance.now() - start;
}

try {
  const memoryBefore = process.memoryUsage.rss();
  print(`${embedder.model()}: the first text, with loading, took ${(await msToEmbed(10)).toFixed(0)} ms`);
  const stalls = monitorEventLoopDelay({ resolution: 1 });
  stalls.enable();
  for (const words of [10, 40, 200]) {
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) times.push(await msToEmbed(words));
    print(`${words} words: ${times.sort((a, b) => a - b)[ROUNDS / 2]?.toFixed(0)} ms (median of ${ROUNDS})`);
  }
  print(`Memory added: ${((process.memoryUsage.rss() - memoryBefore) / 1e6).toFixed(0)} MB`);
  print(`Longest stall of the main thread: ${(stalls.max / 1e6).toFixed(0)} ms`);
} finally {
  await embedder.close();
}
