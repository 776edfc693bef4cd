import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { eventually } from '../support/eventually.ts';
import { freePort } from '../support/sites.ts';

export const CONTEXT_TOKENS = 2048;

/** llama.cpp's server on a free loopback port, with the model that `.ci/install-local-model` has put in place. */
export async function startLlamaServer() {
  const folder = process.env.LOCAL_MODEL_FOLDER;
  if (!folder) throw new Error('Run `.ci/install-local-model FOLDER`, and set LOCAL_MODEL_FOLDER to that folder.');
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const options = {
    model: join(folder, 'model.gguf'),
    host: '127.0.0.1',
    port,
    threads: 1,
    parallel: 1,
    seed: 1,
    // So small a model often repeats itself until it is cut off.
    'repeat-penalty': 1.2,
    // It is slower on a CPU.
    'flash-attn': 'off',
    'ctx-size': CONTEXT_TOKENS,
  };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(join(folder, 'env', 'bin', 'llama-server'), args, { stdio: ['ignore', 'ignore', 'pipe'] });
  await once(child, 'spawn');
  const ended = once(child, 'close');
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => {
    log += text;
  });
  async function close() {
    child.kill('SIGKILL');
    await ended;
  }

  await eventually(async () => (await fetch(`${url}/health`)).ok || Promise.reject()).catch(async () => {
    await close();
    throw new Error(`llama-server did not start: ${log}`);
  });
  return { url, close };
}
