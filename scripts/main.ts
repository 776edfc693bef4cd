// Compiled to dist/main.js: the CLI, after a note that tells later builds to keep the files of this one. See dist.ts.
import { rmSync, statSync, writeFileSync } from 'node:fs';

try {
  const hold = new URL(`.build/${process.pid}.hold`, import.meta.url);
  writeFileSync(hold, String(statSync(new URL(import.meta.url)).mtimeMs));
  process.on('exit', () => rmSync(hold, { force: true }));
} catch {
  // An installed or read-only copy is never rebuilt, so it needs no note.
}

await import('../src/cli/main.ts');
