import type { Command } from 'commander';
import { parseCredits } from './arguments.ts';

export function addCreditCommands(program: Command): void {
  const load = () => import('./commands/credits.ts');
  const credits = program
    .command('credits')
    .description('show and limit what sessions may spend in all')
    .option('--user <email>', "a user's credits, in place of your own");
  const whose = (): string | undefined => credits.opts().user;
  credits
    .command('show', { isDefault: true })
    .description('say what is available and what is reserved')
    .option('--json', 'print it as JSON')
    .action(async (options) => (await load()).showCredits(whose(), options));
  credits
    .command('cap')
    .description('allow this much from now on, and end the sessions that it does not cover')
    .argument('<dollars>', 'what is left to spend', parseCredits)
    .action(async (dollars) => (await load()).capCredits(whose(), dollars));
  credits
    .command('grant')
    .description('add to a capped account')
    .argument('<dollars>', 'what to add', parseCredits)
    .action(async (dollars) => (await load()).grantCredits(whose(), dollars));
  credits
    .command('uncap')
    .description('remove the cap')
    .action(async () => (await load()).uncapCredits(whose()));
}
