import { spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebhoundError } from '../../errors.ts';
import { packageRoot } from '../../package.ts';
import type { ServerFile } from '../../server-file.ts';
import type { Settings } from '../../settings.ts';
import { tell } from '../terminal.ts';
import { findServer, portTaken } from './find.ts';
import { logPath, openLog } from './log-file.ts';

const POLL_MS = 100;
const START_TIMEOUT_MS = 120_000;

/** What a background server tells the command that started it. */
export type StartReport = { ready: true } | { ready: false; code: string; message: string };

/** The server that owns the data folder, started in the background if there is none. */
export async function ensureServer(settings: Settings): Promise<ServerFile> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  let launched = false;
  for (;;) {
    const sighting = await findServer(settings);
    if (sighting.kind === 'ours') return sighting.server;
    if (sighting.kind === 'absent' && !launched) {
      launched = true;
      tell('Starting the Webhound server in the background. A first start takes some seconds.');
      const report = await launch(settings);
      if (!report.ready) throw new WebhoundError(report.code, report.message);
    } else if (sighting.kind !== 'absent' && (sighting.kind !== 'silent' || Date.now() > deadline)) {
      throw portTaken(sighting, settings.home);
    }
    await sleep(POLL_MS);
  }
}

async function launch({ home }: Settings): Promise<StartReport> {
  const log = openLog(home);
  const server = spawn(process.execPath, [join(packageRoot, 'dist', 'main.js'), 'serve', '--background'], {
    // It outlives this command, so it must hold neither its terminal nor its working folder.
    detached: true,
    windowsHide: true,
    cwd: home,
    env: { ...process.env, WEBHOUND_HOME: home },
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  const report = await new Promise<StartReport>((resolve) => {
    const fail = (what: string) =>
      resolve({ ready: false, code: 'SERVER_START_FAILED', message: `The server ${what}. See ${logPath(home)}.` });
    server.once('message', resolve);
    server.once('error', (error) => fail(`could not be run (${error.message})`));
    server.once('disconnect', () => fail('ended while it was starting'));
    setTimeout(fail, START_TIMEOUT_MS, 'is taking too long to start').unref();
  });
  if (server.connected) server.disconnect();
  server.unref();
  return report;
}
