import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageRoot } from '../src/package.ts';
import { readServerFile, type ServerFile } from '../src/server-file.ts';

/** Runs the built server in a process of its own for as long as the work lasts. */
export async function withServer<Result>(
  env: NodeJS.ProcessEnv,
  work: (server: ServerFile) => Promise<Result>,
): Promise<Result> {
  const child = spawn(process.execPath, [join(packageRoot, 'bin', 'webhound.js'), 'serve'], { env, stdio: 'ignore' });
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
