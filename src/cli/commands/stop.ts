import { setTimeout as sleep } from 'node:timers/promises';
import { WebhoundError } from '../../errors.ts';
import { readServerFile } from '../../server-file.ts';
import { readSettings } from '../../settings.ts';
import { callRoute } from '../server/api.ts';
import { findServer, portTaken } from '../server/find.ts';
import { tell } from '../terminal.ts';

const POLL_MS = 50;
const STOP_TIMEOUT_MS = 60_000;

export async function stop(): Promise<void> {
  const settings = readSettings();
  const sighting = await findServer(settings);
  if (sighting.kind === 'absent') return tell('No server is running.');
  if (sighting.kind !== 'ours') throw portTaken(sighting, settings.home);

  const { server } = sighting;
  await callRoute(server, 'POST', '/server/stop');
  const deadline = Date.now() + STOP_TIMEOUT_MS;
  while (readServerFile(settings.home)?.token === server.token) {
    if (Date.now() > deadline) {
      throw new WebhoundError('STOP_TIMED_OUT', 'The server is still stopping.', {
        nextAction: `Wait, or end it (process ${server.pid}): its sessions go on at the next start.`,
      });
    }
    await sleep(POLL_MS);
  }
  tell('The server has stopped. Sessions that were running go on at its next start.');
}
