import type { Command } from 'commander';

export function addConfigCommands(program: Command): void {
  const load = () => import('./commands/config.ts');
  const config = program.command('config').description('show and change settings and provider keys');
  config
    .command('list', { isDefault: true })
    .description('list the settings, without their secrets')
    .action(async () => (await load()).listSettings());
  config
    .command('get')
    .description('print one setting, unless it is a secret')
    .argument('<name>', 'from `webhound config list`')
    .action(async (name) => (await load()).getSetting(name));
  config
    .command('set')
    .description('save a setting, and apply it to the running server')
    .argument('<name>', 'from `webhound config list`')
    .argument('[value]', 'leave it out to give it at a prompt or on stdin, as is best for a secret')
    .option('--from-env', 'take the value from the variable of that name')
    .action(async (name, value, options) => (await load()).setSetting(name, value, options));
  config
    .command('unset')
    .description('remove a saved setting')
    .argument('<name>', 'from `webhound config list`')
    .action(async (name) => (await load()).unsetSetting(name));
}
