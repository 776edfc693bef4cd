import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readSaved } from '../../src/config/file.ts';
import { folderWith } from '../support/cli.ts';
import { createUser } from './builds.ts';

// On Linux alone is an empty PATH sure to hide the real service manager.
it.runIf(process.platform === 'linux')(
  "backs up an older version's data, keeps the shell's port, and needs no service manager",
  async () => {
    const { cli, build, accepts } = await createUser({ PATH: folderWith({}) });
    const old = build('1.0.0');
    const key = await old.run('keys', 'create');
    await old.run('stop');

    const result = await build('1.1.0').run('setup', '--no-browser', '--start-at-login');
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('no service manager answers') });
    expect(readdirSync(join(cli.home, 'backups'))).toHaveLength(1);
    expect(cli.server()).toMatchObject({ version: '1.1.0', launch: { root: expect.stringContaining('builds') } });
    expect(await accepts(key.stdout)).toBe(true);
    expect(readSaved(cli.home).WEBHOUND_PORT).toBe(cli.env.WEBHOUND_PORT);
  },
);
