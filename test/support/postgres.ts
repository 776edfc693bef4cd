import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { openStore } from '../../src/store/store.ts';
import { freePort } from './sites.ts';

const TEMPLATE = 'webhound_template';
const NOBODY = 65534;
const OPTIONS = ['fsync=off', 'full_page_writes=off', 'max_connections=300', 'unix_socket_directories='];

/** Runs one statement on a connection of its own, and gives its rows. */
export async function query(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

const withDatabase = (url: string, name: string) => Object.assign(new URL(url), { pathname: name }).href;

/** The address of a new database on a server from `startPostgres`. It is migrated, unless `empty`. */
export async function createDatabase(serverUrl: string, { empty = false } = {}) {
  const name = `webhound_${randomUUID().replaceAll('-', '')}`;
  await query(serverUrl, `create database ${name} ${empty ? '' : `template ${TEMPLATE}`} strategy file_copy`);
  return withDatabase(serverUrl, name);
}

/** A throw-away server on a free loopback port, from what `.ci/install-postgres` put in POSTGRES_FOLDER. */
export async function startPostgres() {
  const installed = process.env.POSTGRES_FOLDER;
  if (!installed) throw new Error('Run `.ci/install-postgres FOLDER`, and set POSTGRES_FOLDER to that folder.');
  const program = (name: string) => join(installed, 'bin', name);
  const data = mkdtempSync(join(tmpdir(), 'webhound-postgres-'));
  // Postgres refuses to run as root.
  const isRoot = process.getuid?.() === 0;
  if (isRoot) chownSync(data, NOBODY, NOBODY);
  const as = { cwd: data, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
  const port = await freePort();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  let stop = async () => {};

  async function start() {
    const options = [...OPTIONS, 'listen_addresses=127.0.0.1', `port=${port}`].flatMap((option) => ['-c', option]);
    const server = spawn(program('postgres'), ['-D', data, ...options], { ...as, stdio: ['ignore', 'ignore', 'pipe'] });
    let said = '';
    server.stderr.on('data', (text) => {
      said = (said + text).slice(-2000);
    });
    const exited = once(server, 'exit');
    stop = async () => {
      // Its immediate shutdown: every connection is dropped, and the next start recovers as from a crash.
      server.kill('SIGQUIT');
      await exited;
    };
    while (!(await query(url, 'select 1').catch(() => false))) {
      if (server.exitCode !== null) throw new Error(`Postgres did not start: ${said}`);
      await sleep(50);
    }
  }

  async function close() {
    await stop();
    rmSync(data, { recursive: true, force: true });
  }

  try {
    const setUp = ['--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync'];
    await promisify(execFile)(program('initdb'), ['-D', data, ...setUp], as);
    await start();
    await query(url, `create database ${TEMPLATE}`);
    await (await openStore({ home: data, databaseUrl: withDatabase(url, TEMPLATE) })).close();
  } catch (error) {
    await close();
    throw error;
  }
  return {
    url,
    createDatabase: (options?: { empty?: boolean }) => createDatabase(url, options),
    /** Stops it as a crash would. `start` brings it back on the same port, with its data. */
    stop: () => stop(),
    start,
    close,
  };
}
