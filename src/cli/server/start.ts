import { spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import { join } from 'node:path';
import { WebhoundError } from '../../errors.ts';
import { packageRoot } from '../../package.ts';
import type { ServerFile } from '../../server-file.ts';
import { type Settings, withoutShellKeys } from '../../settings.ts';
import { offerShellKeys } from '../config/shell-keys.ts';
import { tell } from '../terminal.ts';
import { CHANGE_TIMEOUT_MS, findServer } from './find.ts';
import { logPath, openLog } from './log-file.ts';

const MAX_LAUNCHES = 3;

/** What a background server tells the command that started it. */
export type StartReport = { ready: true } | { ready: false; code: string; message: string };

/** The server that owns the data folder, started in the background if there is none. */
export async function ensureServer(settings: Settings): Promise<ServerFile> {
  let failure = new WebhoundError('SERVER_START_FAILED', `The server keeps stopping. See ${logPath(settings.home)}.`);
  for (let launches = 0; ; launches++) {
    const server = await findServer(settings);
    if (server) return server;
    if (launches === MAX_LAUNCHES) throw failure;
    await offerShellKeys();
    const log = openLog(settings.home);
    if (launches === 0) tell('Starting the Webhound server in the background. A first start takes some seconds.');
    const report = await launch(settings.home, log);
    if (report.ready) continue;
    failure = new WebhoundError(report.code, report.message);
    // Of two servers that start at once, one loses the port, and both commands use the other.
    if (report.code !== 'PORT_IN_USE') throw failure;
  }
}

async function launch(home: string, log: number): Promise<StartReport> {
  const server = spawn(process.execPath, [join(packageRoot, 'dist', 'main.js'), 'serve', '--background'], {
    // It outlives this command, so it must hold neither its terminal nor its working folder.
    detached: true,
    windowsHide: true,
    cwd: home,
    env: { ...withoutShellKeys(), WEBHOUND_HOME: home },
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  const report = await new Promise<StartReport>((resolve) => {
    const fail = (what: string) =>
      resolve({ ready: false, code: 'SERVER_START_FAILED', message: `The server ${what}. See ${logPath(home)}.` });
    server.once('message', resolve);
    server.once('error', (error) => fail(`could not be run (${error.message})`));
    server.once('disconnect', () => fail('ended while it was starting'));
    setTimeout(fail, CHANGE_TIMEOUT_MS, 'is taking too long to start').unref();
  });
  if (server.connected) server.disconnect();
  server.unref();
  return report;
}
