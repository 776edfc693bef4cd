import type { Command } from 'commander';

const SHELL_DATABASE = ['--shell-database', "use this shell's DATABASE_URL, as `serve` does"] as const;

export function addBackupCommands(program: Command): void {
  const load = () => import('./commands/backup.ts');
  program
    .command('backup')
    .description('write all data and the saved settings to one file, also while the server runs')
    .argument('[file]', 'a new file (default: webhound-TIME.backup)')
    .option('--with-keys', 'put the provider keys in it too')
    .option(...SHELL_DATABASE)
    .action(async (file, options) => (await load()).backup(file, options));
  program
    .command('restore')
    .description('put a backup into the data folder or the Postgres database, while no server runs')
    .argument('<file>', 'a file from `webhound backup`')
    .option('--check', 'only check that the file is whole')
    .option('--replace', 'replace the data that is there, and keep a copy of it')
    .option('--no-settings', "leave out the backup's settings, and any provider keys in it")
    .option(...SHELL_DATABASE)
    .action(async (file, options) => (await load()).restore(file, options));
}
