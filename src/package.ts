import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** This file runs from src/ or, bundled, from dist/. Both are one level below the package. */
export const packageRoot = fileURLToPath(new URL('..', import.meta.url));

export const version: string = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')).version;

/** The built form of `<name>.worker.ts`. Worker threads cannot load TypeScript. */
export const workerFile = (name: string): string => join(packageRoot, 'dist', `${name}.worker.js`);

/**
 * For a Piscina pool. Piscina tries `require` on a worker's file first, and Node 20 aborts the whole process when a
 * thread is ended in the middle of requiring an ES module. With that turned off, Piscina imports it.
 */
export const pooledWorker = (name: string) => ({
  filename: workerFile(name),
  execArgv: ['--no-experimental-require-module'],
});
