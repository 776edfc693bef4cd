import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Tells two builds of one version apart. Undefined when `root` holds no build.
 * The entry files are enough, as they import the others by names that hold a hash of their contents.
 */
export function stampOf(root: string): string | undefined {
  const dist = join(root, 'dist');
  if (!existsSync(join(dist, 'main.js'))) return undefined;
  const entries = readdirSync(dist).filter((name) => name === 'main.js' || name.endsWith('.worker.js'));
  const hash = createHash('sha256').update(readFileSync(join(root, 'package.json')));
  for (const name of entries.sort()) hash.update(readFileSync(join(dist, name)));
  return hash.digest('hex').slice(0, 8);
}
