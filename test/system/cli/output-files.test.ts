import { execFileSync } from 'node:child_process';
import { linkSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ANSWER, PROMPT } from '../../cli/lighthouse.ts';
import { createCli, executable, folderWith } from '../../support/cli.ts';

const FILES = { 'docs/README.md': ANSWER, 'firms.csv': 'Name,Town\nAlder,\n', 'schema.json': '{"name":"string"}' };
const RESEARCH = ['research', PROMPT, '--no-web', '--budget', '0.1', '--file', 'docs'];

const cli = await createCli();
const cwd = folderWith(FILES);
const run = (...args) => cli.run(args, { cwd });
const read = (name) => readFileSync(join(cwd, name), 'latin1');
let id = '';

beforeAll(async () => {
  linkSync(join(cwd, 'docs/README.md'), join(cwd, 'alias.md'));
  [, id] = (await run(...RESEARCH, '--out', 'report.pdf')).stderr.match(/Session (\S+) has/);
});
afterAll(cli.close);

test('no command replaces an input, under any of its names', async () => {
  for (const args of [
    [...RESEARCH, '--out', './docs/README.md'],
    [...RESEARCH, '--out', 'alias.md'],
    [...RESEARCH, '--fill', 'firms.csv', '--out', 'firms.csv'],
    [...RESEARCH, '--schema', 'schema.json', '--out', 'schema.json'],
    ['wait', id, '--out', 'docs/README.md'],
    ['resume', id, '--out', 'docs/README.md'],
    ['sessions', 'export', id, '--out', 'docs/README.md'],
  ])
    expect(await run(...args), args.join(' ')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is an input'),
    });
  for (const [name, content] of Object.entries(FILES)) expect(read(name)).toBe(content);
});

test('a later command replaces no input from another folder, and no sheet that was filled in', async () => {
  const { stderr } = await run(...RESEARCH, '--dataset', '--fill', 'firms.csv');
  const [, filled] = stderr.match(/Session (\S+) has/);
  const elsewhere = (...args) => cli.run(args, { cwd: join(cwd, 'docs') });
  for (const refused of await Promise.all([
    elsewhere('sessions', 'export', id, '--out', 'README.md'),
    elsewhere('wait', filled, '--out', '../firms.csv'),
    run('sessions', 'export', filled, '--out', 'firms.csv'),
  ]))
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('is an input') });
  for (const [name, content] of Object.entries(FILES)) expect(read(name)).toBe(content);
  const namesake = join(folderWith({ 'README.md': 'An earlier export.' }), 'README.md');
  expect(await run('sessions', 'export', id, '--out', namesake)).toMatchObject({ code: 0 });
});

test('Ctrl-C while files are uploaded says so, and leaves none of them', async () => {
  const uploads = async () => JSON.parse((await run('files', 'list', '--json')).stdout).total;
  const before = await uploads();
  const notes = folderWith(Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`${at}.md`, `Note ${at}.`])));
  const command = cli.start(['research', PROMPT, '--no-web', '--file', notes]);
  await expect.poll(uploads).toBeGreaterThan(before);
  command.child.kill('SIGINT');
  expect(await command.ended).toMatchObject({ code: 130, stderr: expect.stringContaining('Nothing was started') });
  expect(await uploads()).toBe(before);
});

test('a file has the format of its extension', async () => {
  expect(read('report.pdf')).toMatch(/^%PDF-/);
  await run('wait', id, '--out', 'report.html');
  expect(read('report.html')).toMatch(/^<!doctype html>/i);
  await run('memory', 'write', 'The lamp was lit in 1874.');
  await run('memory', 'export', '--out', 'memories.json');
  expect(JSON.parse(read('memories.json'))).toMatchObject([{ content: 'The lamp was lit in 1874.' }]);
});

test('an extension that the result cannot have is refused before any work', async () => {
  const before = readdirSync(cwd);
  for (const args of [
    [...RESEARCH, '--out', 'report.docx'],
    [...RESEARCH, '--format', 'csv', '--out', 'table.xlsx'],
    ['resume', id, '--out', 'report.xlsx'],
    ['sessions', 'export', id, '--format', 'md', '--out', 'other.pdf'],
    ['memory', 'export', '--out', 'memories.pdf'],
  ])
    expect(await run(...args), args.join(' ')).toMatchObject({
      code: 1,
      stderr: expect.not.stringContaining('Session'),
    });
  expect(readdirSync(cwd)).toEqual(before);
});

// A limit on the size of files stands in for a full disk.
test.runIf(process.platform === 'linux')(
  'a write that does not fit leaves the old file, and nothing else',
  async () => {
    const folder = folderWith({ 'old.md': 'old', 'old.jsonl': 'old' });
    const limited = (args) => () =>
      execFileSync('prlimit', ['--fsize=20', process.execPath, executable, ...args], {
        cwd: folder,
        env: cli.env,
        stdio: 'pipe',
      });
    expect(limited(['sessions', 'export', id, '--out', 'old.md'])).toThrow('Cannot write');
    expect(limited(['wait', id, '--out', 'old.md'])).toThrow('Cannot write');
    expect(limited(['memory', 'export', '--out', 'old.jsonl'])).toThrow('Cannot write');
    expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual(['old', 'old']);
  },
);
