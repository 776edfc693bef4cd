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
/** Another server holds the folder or the port. If it is starting we use it, and if it is stopping we try again. */
const LOST_TO_A_RIVAL = ['DATA_FOLDER_LOCKED', 'PORT_IN_USE'];
const RIVAL_PATIENCE_MS = 45_000;
const RELAUNCH_MS = 5_000;

/** What a background server tells the command that started it. */
export type StartReport = { ready: true } | { ready: false; code: string; message: string };

/** The server that owns the data folder, started in the background if there is none. */
export async function ensureServer(settings: Settings): Promise<ServerFile> {
  const giveUpAt = Date.now() + RIVAL_PATIENCE_MS;
  let launchAt = 0;
  let failure: WebhoundError | undefined;
  for (;;) {
    const sighting = await findServer(settings);
    if (sighting.kind === 'ours') return sighting.server;
    if (sighting.kind === 'stranger' || sighting.kind === 'other_webhound') throw portTaken(sighting, settings.home);
    if (Date.now() > giveUpAt) throw failure ?? portTaken({ kind: 'silent', port: settings.port }, settings.home);
    if (sighting.kind === 'absent' && Date.now() > launchAt) {
      if (launchAt === 0) tell('Starting the Webhound server in the background. A first start takes some seconds.');
      const report = await launch(settings);
      failure = report.ready ? undefined : new WebhoundError(report.code, report.message);
      if (failure && !LOST_TO_A_RIVAL.includes(failure.code)) throw failure;
      launchAt = Date.now() + RELAUNCH_MS;
    } else {
      await sleep(POLL_MS);
    }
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
