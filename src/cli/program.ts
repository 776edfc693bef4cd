import { Command, Option } from 'commander';
import { version } from '../package.ts';
import { oneLine } from './terminal.ts';

/** Every command and its options. A command's code is loaded only when it runs, so that help is instant. */
export function createProgram(): Command {
  const program = new Command('webhound')
    .description('Research with a budget: a prompt in, a report whose every statement leads to a quote out.')
    .version(version)
    .configureOutput({
      outputError: (text, write) => write(`${usageError(text)} See \`webhound --help\`.\n`),
    });

  program
    .command('serve')
    .description('run the server in the foreground')
    .addOption(new Option('--background', 'keep the log in the data folder small').hideHelp())
    .action(async (options) => (await import('./commands/serve.ts')).serve(options));

  program
    .command('stop')
    .description('stop the server; running sessions go on at its next start')
    .action(async () => (await import('./commands/stop.ts')).stop());

  const keys = program.command('keys').description('create, list and revoke API keys');
  keys
    .command('create')
    .description('print a new key')
    .option('--name <name>', 'what the key is for')
    .action(async (options) => (await import('./commands/keys.ts')).createKey(options));
  keys
    .command('revoke')
    .description('make a key stop working')
    .argument('<id>', 'from `webhound keys list`')
    .action(async (id) => (await import('./commands/keys.ts')).revokeKey(id));

  return program;
}

/** Commander's "error: unknown option '--x'" as a sentence. */
function usageError(text: string): string {
  const sentence = oneLine(text).replace(/^error: (.)/, (_, first) => first.toUpperCase());
  return /[.)]$/.test(sentence) ? sentence : `${sentence}.`;
}
