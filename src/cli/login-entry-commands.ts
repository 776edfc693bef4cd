import type { Command } from 'commander';

export function addLoginEntryCommands(program: Command): void {
  const load = () => import('./commands/login-entry.ts');
  const entry = program.command('login-entry').description('start the server when you log in');
  entry
    .command('enable')
    .description('add the entry, or bring it up to date')
    .action(async () => (await load()).enable());
  entry
    .command('disable')
    .description('remove the entry')
    .action(async () => (await load()).disable());
  entry
    .command('status')
    .description('say whether there is an entry')
    .action(async () => (await load()).status());
  entry
    .command('run <data-folder> <port>', { hidden: true })
    .action(async (home, port) => (await load()).run(home, port));
}
