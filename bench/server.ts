import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageRoot } from '../src/package.ts';
import { readServerFile, type ServerFile } from '../src/server-file.ts';

/** Runs the built server in a process of its own for as long as the work lasts. `root` is the clone to run. */
export async function withServer<Result>(
  env: NodeJS.ProcessEnv,
  work: (server: ServerFile) => Promise<Result>,
  root = packageRoot,
): Promise<Result> {
  const child = spawn(process.execPath, [join(root, 'bin', 'webhound.js'), 'serve'], { env, stdio: 'ignore' });
  const exited = once(child, 'exit');
  try {
    for (;;) {
      const server = readServerFile(env.WEBHOUND_HOME ?? '');
      if (server) return await work(server);
      if (child.exitCode !== null) throw new Error('The server did not start');
      await sleep(200);
    }
  } finally {
    child.kill();
    await exited;
  }
}

/** A process's resident memory, now or at its peak. Linux only. */
export function residentBytes(pid: number | undefined, field: 'VmRSS' | 'VmHWM'): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) * 1024;
}
