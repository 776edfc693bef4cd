import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { LONG_NOTE } from '../../memory/notes.ts';
import { createCli, folderWith } from '../../support/cli.ts';

const cli = await createCli();
afterAll(() => cli.close());

const memory = (...args) => cli.run(['memory', ...args]);
const idFrom = async (...args) => (await memory(...args)).stdout.trim();

it('writes, corrects and finds memories, and brings them back whole from an export', async () => {
  const first = await idFrom('write', 'The kiln fires at 900 degrees.', '--tag', 'pottery');
  const second = await idFrom(
    'supersede',
    first,
    'The kiln fires at \u001b[31m1200\u009b degrees.',
    '--tag',
    'pottery',
  );
  const piped = cli.start(['memory', 'write', '-']);
  piped.child.stdin.end(LONG_NOTE);
  const long = (await piped.ended).stdout.trim();

  const found = await memory('search', 'kiln', '--tag', 'pottery', '--since', '2020-01-01');
  expect(found.stdout).toMatch(
    new RegExp(`^${second}  [\\d-]+  #pottery\\n  The kiln fires at \\[31m1200 degrees.\\n$`),
  );
  expect(found.stderr).toContain('by keyword alone');

  const file = join(folderWith({}), 'memories.jsonl');
  await memory('export', '--out', file);
  expect((await memory('erase', first)).stderr).toBe('Erased 2 versions for good.\n');
  expect((await memory('import', file)).stdout).toBe('Imported: 2. Already there: 1.\n');
  expect((await memory('export')).stdout).toBe(readFileSync(file, 'utf8'));
  const { memories } = JSON.parse((await memory('list', '--json')).stdout);
  expect(memories).toMatchObject([{ id: long, optimized: true }, { id: second }]);
  expect((await memory('show', second)).stdout).toContain('superseded');
});

it('refuses a date that does not exist', async () => {
  expect(await memory('list', '--since', '2026-02-30')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is not a date'),
  });
});
