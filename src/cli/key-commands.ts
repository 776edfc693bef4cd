import type { Command } from 'commander';
import { parseId } from './arguments.ts';

export function addKeyCommands(program: Command): void {
  const load = () => import('./commands/keys.ts');
  const keys = program.command('keys').description('create, list and revoke API keys');
  keys
    .command('create')
    .description('print a new key')
    .option('--name <name>', 'what the key is for')
    .option('--read-only', 'let it read results, but not start, change, publish or delete anything')
    .action(async (options) => (await load()).createKey(options));
  keys
    .command('list')
    .description('list the keys, without their secrets')
    .action(async () => (await load()).listKeys());
  keys
    .command('revoke')
    .description('make a key stop working')
    .argument('<id>', 'from `webhound keys list`', parseId)
    .action(async (id) => (await load()).revokeKey(id));
}
