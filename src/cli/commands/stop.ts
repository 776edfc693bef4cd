import { readSettings } from '../../settings.ts';
import { findServer } from '../server/find.ts';
import { stopServer } from '../server/stop.ts';
import { tell } from '../terminal.ts';

export async function stop(): Promise<void> {
  const settings = readSettings();
  const server = await findServer(settings);
  if (!server) return tell('No server is running.');

  await stopServer(settings, server);
  tell('The server has stopped. Sessions that were running go on at its next start.');
}
