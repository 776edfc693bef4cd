import { basename, relative } from 'node:path';
import { launcherPath } from './install/layout.ts';
import { shimIsOnPath } from './install/shim.ts';

/** A command line to paste. In a clone, `webhound` is not on the PATH, so it names the program as it was run. */
export function commandLine(words: string): string {
  const script = process.argv[1] ?? 'webhound';
  // npx and npm scripts put it on the PATH only while they run.
  if (basename(script) === 'webhound' && !process.env.npm_command) return `webhound ${words}`;
  if (script === launcherPath() && shimIsOnPath()) return `webhound ${words}`;
  const nearby = relative('.', script);
  const path = nearby.startsWith('..') ? script : nearby;
  return `node ${/^[\w./:-]+$/.test(path) ? path : `"${path}"`} ${words}`;
}
