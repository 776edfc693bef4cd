import type { Command } from 'commander';
import { parseCredits } from './arguments.ts';

export function addUserCommands(program: Command): void {
  const load = () => import('./commands/users.ts');
  const users = program.command('users').description('let other people use this server');
  const about = (name: string, description: string) =>
    users.command(name).description(description).argument('<email>', "the user's email address");

  users
    .command('list', { isDefault: true })
    .description('list everyone but the owner')
    .option('--json', 'print it as JSON')
    .action(async (options) => (await load()).listUsers(options));
  about('invite', 'add a user, and print the link to send them')
    .option('--credits <dollars>', 'what they may spend', parseCredits)
    .action(async (email, options) => (await load()).inviteUser(email, options));
  about('reset', "forget a user's password, sign their browsers out, and print a new link").action(async (email) =>
    (await load()).resetUser(email),
  );
  about('disable', "end a user's sign-ins, keys and running sessions, and keep their data").action(async (email) =>
    (await load()).disableUser(email),
  );
  about('enable', 'let a disabled user sign in again').action(async (email) => (await load()).enableUser(email));
}
