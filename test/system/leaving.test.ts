import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createCli, folderWith } from '../support/cli.ts';

async function closingCli(settings) {
  const cli = await createCli(settings);
  onTestFinished(() => cli.close());
  return cli;
}

it.each([[['stop']], [['uninstall', '--purge']]])(
  '%j ends the server although the settings are broken',
  async (args) => {
    const cli = await closingCli();
    await cli.run(['keys', 'list']);
    expect(cli.server()).toBeDefined();
    writeFileSync(join(cli.home, 'settings.env'), 'not a setting\n');
    expect(await cli.run(args)).toMatchObject({ code: 0, stderr: expect.stringContaining('Line 1 of') });
    await expect(fetch(`${cli.origin}/api/v2/health`)).rejects.toThrow();
    expect(existsSync(cli.home)).toBe(args[0] === 'stop');
  },
);

it("purges nothing from another program's folder, whose files have the names of ours", async () => {
  const home = folderWith({
    'database/schema.sql': 'mine',
    'backups/draft': 'mine',
    'server.json': '{}',
    'server.log': 'mine',
    'settings.env': 'THEME=dark',
  });
  const before = readdirSync(home, { recursive: true });
  const cli = await closingCli({ WEBHOUND_HOME: home });
  const result = await cli.run(['uninstall', '--purge']);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('Removed: nothing.') });
  expect(readdirSync(home, { recursive: true })).toEqual(before);
});

it("neither starts in nor purges another program's database folder", async () => {
  const home = folderWith({ 'database/schema.sql': 'mine' });
  const cli = await closingCli({ WEBHOUND_HOME: home });
  await cli.run(['config', 'set', 'WEBHOUND_DAILY_CAP', '5']);
  expect((await cli.run(['keys', 'list'])).stderr).toContain("holds files that are not Webhound's");
  await cli.run(['uninstall', '--purge']);
  expect(readdirSync(home, { recursive: true })).toEqual(['database', join('database', 'schema.sql')]);
});
