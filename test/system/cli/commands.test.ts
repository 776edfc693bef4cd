import { chmodSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createCli, folderWith } from '../../support/cli.ts';
import { emptyHome } from '../../support/database.ts';
import { eventually } from '../../support/eventually.ts';

const cli = await createCli();

beforeAll(() => cli.serve());
afterAll(() => cli.close());

describe('keys', () => {
  it('makes a key that works until it is revoked, and never shows it again', async () => {
    const created = await cli.run(['keys', 'create', '--name', 'Nightly job']);
    expect(created.stdout).toMatch(/^wh_\S+\n$/);
    const key = created.stdout.trim();
    const listTools = () =>
      fetch(`${cli.origin}/api/v2/mcp`, {
        method: 'POST',
        headers: {
          authorization: `Bearer ${key}`,
          'content-type': 'application/json',
          accept: 'application/json, text/event-stream',
        },
        body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
      });
    expect((await listTools()).status).toBe(200);

    const { stdout } = await cli.run(['keys', 'list']);
    expect(stdout).not.toContain(key);
    const [, id] = stdout.match(/^(\S+) .* Nightly job$/m);
    expect((await cli.run(['keys', 'revoke', id])).code).toBe(0);
    expect((await listTools()).status).toBe(401);
    expect(await cli.run(['keys', 'revoke', id])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('keys list'),
    });
  });
});

describe('open', () => {
  const signsIn = async (link) => (await fetch(link, { redirect: 'manual' })).headers.has('set-cookie');

  it('prints a code, and a link that works once', async () => {
    const { code, stdout } = await cli.run(['open', '--no-browser']);
    expect(code).toBe(0);
    const [, link] = stdout.match(/^Link: (\S+)\nCode: \w{4}-\w{4}\n$/);
    expect([await signsIn(link), await signsIn(link)]).toEqual([true, false]);
  });

  // Elsewhere the system picks the browser, and a test would open a real one.
  describe.runIf(process.platform === 'linux' && !/microsoft/i.test(release()))('on Linux', () => {
    it('works with no desktop', async () => {
      const { code, stdout, stderr } = await cli.run(['open']);
      expect(code).toBe(0);
      expect(stderr).toContain('no desktop');
      expect(stdout).toContain('Code: ');
    });

    it('gives the browser a one-use link of its own, and no other secret', async () => {
      const folder = folderWith({ browser: '#!/bin/sh\necho "$@" > "$0.arguments"\n' });
      chmodSync(join(folder, 'browser'), 0o700);
      // xdg-open splits BROWSER at spaces, and the folder's path has one.
      const env = { BROWSER: 'browser', PATH: `${folder}:${process.env.PATH}` };
      const { stdout } = await cli.run(['open'], { env });
      const given = () => readFileSync(join(folder, 'browser.arguments'), 'utf8').trim();
      await eventually(() => expect(given()).toMatch(/^http\S+$/));
      expect(given()).not.toContain(cli.server().token);
      expect([await signsIn(given()), await signsIn(given())]).toEqual([true, false]);
      expect(await signsIn(stdout.match(/http\S+/)[0])).toBe(true);
    });
  });
});

describe('doctor', () => {
  it('says what is in use and what would be better, and keeps the token to itself', async () => {
    const { code, stdout } = await cli.run(['doctor']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Engine +extractive/m);
    expect(stdout).toContain(`${cli.origin}/mcp`);
    expect(stdout).toMatch(/would make results better:\n- \w/);
    expect(stdout).not.toContain(cli.server().token);
  });

  it('names a bad setting', async () => {
    const { code, stdout } = await cli.run(['doctor'], { env: { SEARXNG_URL: 'localhost:8080' } });
    expect(code).toBe(1);
    expect(stdout).toMatch(/on Node .*\nProblem +SEARXNG_URL must be/);
  });
});

describe('bundle', () => {
  it('writes a plugin for the given server', async () => {
    const cwd = emptyHome();
    const { stdout } = await cli.run(['bundle', '--url', 'https://research.example.com', '--out', 'team'], { cwd });
    expect(stdout).toMatch(/team\n$/);
    expect(readFileSync(join(stdout.trim(), 'mcp.json'), 'utf8')).toContain('https://research.example.com/mcp');
  });
});

describe('beside a running server', () => {
  it('refuses a second server on the same data folder', async () => {
    const second = await createCli({ WEBHOUND_HOME: cli.home });
    const { code, stderr } = await second.run(['serve']);
    expect(code).toBe(1);
    expect(stderr).toMatch(/^The data folder .* is in use by another Webhound server, .*\n$/);
  });

  it('uses the server that owns the data folder, whatever the port is set to', async () => {
    const client = await createCli({ WEBHOUND_HOME: cli.home });
    expect((await client.run(['doctor'])).stdout).toContain(`${cli.origin} (process ${cli.server().pid})`);
  });

  it('neither uses nor stops the server of another data folder', async () => {
    for (const args of [['keys', 'create'], ['stop']]) {
      const { code, stderr } = await cli.run(args, { env: { WEBHOUND_HOME: emptyHome() } });
      expect(code).toBe(1);
      expect(stderr).toMatch(/^Port \d+ is in use by a Webhound whose data folder is not .*\n$/);
    }
  });

  it('ends on the cause when there is no way to search', async () => {
    const { code, stdout, stderr } = await cli.run(['research', 'When was the lighthouse built?']);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr.trimEnd().split('\n').at(-1)).toMatch(/^The web was not searched.*SEARXNG_URL/);
  });
});
