import { Command, Option } from 'commander';
import { version } from '../package.ts';
import { DEFAULT_BUDGET_USD, DEFAULT_CHECK_BUDGET_USD } from '../sessions/limits.ts';
import {
  parseBudget,
  parseCheckBudget,
  parseId,
  parseMinutes,
  parsePrompt,
  parseRows,
  parseUrl,
  repeated,
} from './arguments.ts';
import { addBackupCommands } from './backup-commands.ts';
import { addCreditCommands } from './credit-commands.ts';
import { addMemoryCommands } from './memory-commands.ts';
import { addRecheckCommand, addSessionsCommand } from './session-commands.ts';
import { oneLine } from './terminal.ts';
import { addUserCommands } from './user-commands.ts';

/** Every command and its options. A command's code is loaded only when it runs, so that help is instant. */
export function createProgram(): Command {
  const program = new Command('webhound')
    .description('Research with a budget: a prompt in, a report whose every statement leads to a quote out.')
    .version(version)
    .configureOutput({
      outputError: (text, write) => write(`${usageError(text)}\n`),
    });

  program
    .command('setup')
    .description('install Webhound for this user, start it, and say the next step for each editor')
    .option('--start-at-login', 'start the server at each login, without asking')
    .option('--no-start-at-login', 'do not start it at login')
    .option('--no-browser', 'only print the sign-in link and code')
    .action(async (options) => (await import('./commands/setup.ts')).setup(options));

  program
    .command('uninstall')
    .description('stop sessions and the server, and remove what setup installed')
    .option('--purge', 'delete your sessions, memories, sign-ins and settings too')
    .action(async (options) => (await import('./commands/uninstall.ts')).uninstall(options));

  addSessionCommands(program);
  addSessionsCommand(program);
  addRecheckCommand(program);
  addMemoryCommands(program);
  addBackupCommands(program);

  program
    .command('open')
    .description('sign your browser in, and show a session')
    .argument('[id]', "the session's id", parseId)
    .option('--no-browser', 'only print the link and the code')
    .action(async (id, options) => (await import('./commands/open.ts')).open(id, options));

  program
    .command('doctor')
    .description('say what is in use and what would make results better')
    .option('--live', 'also try each search backend once; a paid one costs one search')
    .action(async (options) => (await import('./commands/doctor.ts')).doctor(options));

  program
    .command('serve')
    .description('run the server in the foreground')
    .addOption(new Option('--background', 'keep the log in the data folder small').hideHelp())
    .addOption(new Option('--trial', 'for an upgrade: migrate, check that everything opens, and end').hideHelp())
    .action(async (options) => (await import('./commands/serve.ts')).serve(options));

  program
    .command('worker')
    .description('run sessions for the servers that use the same Postgres database')
    .option('--listen', 'answer /ready and /metrics on WEBHOUND_PORT')
    .action(async (options) => (await import('./commands/worker.ts')).worker(options));

  program
    .command('stop')
    .description('stop the server')
    .action(async () => (await import('./commands/stop.ts')).stop());

  addCheckCommand(program);
  addCreditCommands(program);
  addUserCommands(program);
  addLoginEntryCommands(program);

  program
    .command('models')
    .description('the local model for search by meaning')
    .command('pull')
    .description('download it now, or check and repair it')
    .action(async () => (await import('./commands/models.ts')).pull());

  const config = program.command('config').description('show and change settings and provider keys');
  config
    .command('list', { isDefault: true })
    .description('list the settings, without their secrets')
    .action(async () => (await import('./commands/config.ts')).listSettings());
  config
    .command('get')
    .description('print one setting, unless it is a secret')
    .argument('<name>', 'from `webhound config list`')
    .action(async (name) => (await import('./commands/config.ts')).getSetting(name));
  config
    .command('set')
    .description('save a setting, and apply it to the running server')
    .argument('<name>', 'from `webhound config list`')
    .argument('[value]', 'leave it out to give it at a prompt or on stdin, as is best for a secret')
    .option('--from-env', 'take the value from the variable of that name')
    .action(async (name, value, options) => (await import('./commands/config.ts')).setSetting(name, value, options));
  config
    .command('unset')
    .description('remove a saved setting')
    .argument('<name>', 'from `webhound config list`')
    .action(async (name) => (await import('./commands/config.ts')).unsetSetting(name));

  program
    .command('upgrade')
    .description('move the server to a newer build, and go back if that fails')
    .argument('[folder]', 'a clone or plugin copy (default: the one that this command runs from)')
    .action(async (folder) => (await import('./commands/upgrade.ts')).upgrade(folder));

  const keys = program.command('keys').description('create, list and revoke API keys');
  keys
    .command('create')
    .description('print a new key')
    .option('--name <name>', 'what the key is for')
    .action(async (options) => (await import('./commands/keys.ts')).createKey(options));
  keys
    .command('list')
    .description('list the keys, without their secrets')
    .action(async () => (await import('./commands/keys.ts')).listKeys());
  keys
    .command('revoke')
    .description('make a key stop working')
    .argument('<id>', 'from `webhound keys list`', parseId)
    .action(async (id) => (await import('./commands/keys.ts')).revokeKey(id));

  program
    .command('mcp')
    .description('serve MCP on stdio')
    .action(async () => (await import('./commands/mcp.ts')).mcp());

  program
    .command('bundle')
    .description("write a copy of the plugin for a team's server")
    .requiredOption('--url <url>', "the server's address")
    .option('--out <folder>', 'a new or empty folder', 'webhound-plugin')
    .action(async (options) => (await import('./commands/bundle.ts')).bundle(options));

  return program;
}

const FORMAT = [
  '--format <format>',
  'of a dataset: csv, xlsx, json, jsonl or md (default: by the name of --out, or csv)',
] as const;
const OUT = ['--out <file>', 'write the result to this file'] as const;

const forDataset = (flags: string, description: string) => new Option(flags, description).implies({ dataset: true });

function addSessionCommands(program: Command): void {
  program
    .command('research')
    .description('research a prompt and print the report or dataset')
    .argument('<prompt>', 'what to find out, in quotes', parsePrompt)
    .option(
      '--budget <dollars>',
      `how hard to try; with no paid provider, nothing is billed (default: your saved default, or ${DEFAULT_BUDGET_USD})`,
      parseBudget,
    )
    .option('--file <path>', 'a file or folder to read; may be repeated', repeated(String))
    .option('--url <url>', 'a page to start from; may be repeated', repeated(parseUrl))
    .option('--no-web', 'use the files alone')
    .option('--max-minutes <minutes>', 'write the report after this long at the latest', parseMinutes)
    .option('--dataset', 'make a table in which every cell has its quote')
    .addOption(forDataset('--schema <file>', "a JSON file with the table's columns (default: read from the prompt)"))
    .addOption(forDataset('--fill <file>', 'a CSV or XLSX file whose blanks to fill in'))
    .addOption(
      forDataset(
        '--search-column <name>',
        'a column of that file that may go into searches; may be repeated (default: the key)',
      ).argParser(repeated(String)),
    )
    .addOption(forDataset('--rows <number>', 'how many rows to find').argParser(parseRows))
    .addOption(forDataset(...FORMAT))
    .option(...OUT)
    .action(async (prompt, options) => (await import('./commands/research.ts')).research(prompt, options));

  program
    .command('resume')
    .description('go on with a stopped or finished session')
    .argument('<id>', "the session's id", parseId)
    .option('--budget <dollars>', 'budget to add', parseBudget)
    .option('--guidance <text>', 'what to look for next')
    .option(...FORMAT)
    .option(...OUT)
    .option('--json', 'print the result as JSON')
    .action(async (id, options) => (await import('./commands/resume.ts')).resume(id, options));

  program
    .command('wait')
    .description('follow a session and print its result')
    .argument('<id>', "the session's id", parseId)
    .option(...FORMAT)
    .option(...OUT)
    .action(async (id, options) => (await import('./commands/wait.ts')).wait(id, options));
}

function addCheckCommand(program: Command): void {
  program
    .command('verify')
    .description('check every quote and hash in an evidence archive, with no server and no network')
    .argument('<pack>', 'a session exported in the format archive')
    .option('--json', 'print the result as JSON')
    .action(async (pack, options) => (await import('./commands/verify.ts')).verify(pack, options));

  program
    .command('check')
    .description("check a Markdown file's statements against the pages that they cite")
    .argument('<file>', 'a draft with links, footnotes or numbered sources')
    .option(
      '--budget <dollars>',
      `the most that a model may cost; 0 uses none (default: ${DEFAULT_CHECK_BUDGET_USD})`,
      parseCheckBudget,
    )
    .option('--json', 'print every result as JSON')
    .option('--allow-unchecked', 'do not fail on statements that could not be checked')
    .action(async (file, options) => (await import('./commands/check.ts')).check(file, options));
}

function addLoginEntryCommands(program: Command): void {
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

/** Commander's "error: unknown option '--x'" as a sentence, with a next step. */
function usageError(text: string): string {
  if (text.includes("too many arguments for 'research'"))
    return 'The prompt must be one argument. Put the prompt in quotes.';
  const sentence = oneLine(text).replace(/^error: (.)/, (_, first) => first.toUpperCase());
  return `${sentence}${/[.)]$/.test(sentence) ? '' : '.'} See \`webhound --help\`.`;
}
