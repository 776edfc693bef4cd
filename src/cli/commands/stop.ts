import { setTimeout as sleep } from 'node:timers/promises';
import { readSettings } from '../../settings.ts';
import { callRoute } from '../server/api.ts';
import { findServer } from '../server/find.ts';
import { tell } from '../terminal.ts';

const POLL_MS = 50;

export async function stop(): Promise<void> {
  const settings = readSettings();
  const server = await findServer(settings);
  if (!server) return tell('No server is running.');

  await callRoute(server, 'POST', '/server/stop');
  // The port is the last thing that a server lets go of, so the next start finds the data folder free.
  const itsPlace = { ...settings, port: server.port };
  while ((await findServer(itsPlace))?.token === server.token) await sleep(POLL_MS);
  tell('The server has stopped. Sessions that were running go on at its next start.');
}
