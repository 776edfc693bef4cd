import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { readSettings } from '../../settings.ts';
import { createBridge } from '../server/bridge.ts';
import { ensureServer } from '../server/start.ts';

/** Input that was piped in still gets its answers, but a long wait does not keep a closed editor's process alive. */
const LAST_ANSWERS_MS = 5_000;

export async function mcp(): Promise<void> {
  const settings = readSettings();
  await ensureServer(settings);
  const bridge = createBridge(settings, (message) => process.stdout.write(`${JSON.stringify(message)}\n`));
  const unanswered = new Set<Promise<void>>();
  for await (const line of createInterface({ input: process.stdin })) {
    if (!line.trim()) continue;
    const relay = bridge.relay(line).finally(() => unanswered.delete(relay));
    unanswered.add(relay);
  }
  await Promise.race([Promise.all(unanswered), sleep(LAST_ANSWERS_MS, undefined, { ref: false })]);
  bridge.close();
}
