import { settingsForLeaving } from '../server/leaving.ts';
import { stopServer } from '../server/stop.ts';
import { tell } from '../terminal.ts';

export async function stop(): Promise<void> {
  const { settings, find } = settingsForLeaving();
  const server = await find();
  if (!server) return tell('No server is running.');

  await stopServer(settings, server);
  tell('The server has stopped. Sessions that were running go on at its next start.');
}
