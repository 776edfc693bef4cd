import type { Command } from 'commander';
import { DEFAULT_RECHECK_BUDGET_USD } from '../sessions/limits.ts';
import { parseBudget, parseId } from './arguments.ts';

const ID = ['<id>', "the session's id", parseId] as const;
const AS_JSON = ['--json', 'print the result as JSON'] as const;

/** `webhound sessions`, for those that exist already. */
export function addSessionsCommand(program: Command): void {
  const load = () => import('./commands/sessions.ts');
  const sessions = program.command('sessions').description('list, show, export and delete sessions');
  sessions
    .command('list', { isDefault: true })
    .description('list sessions, newest first')
    .option('--status <status>', 'only those that are active, awaiting_input, completed, stopped or failed')
    .option('--page <number>', 'which page of 50 to show')
    .option(...AS_JSON)
    .action(async (options) => (await load()).list(options));
  sessions
    .command('show')
    .description('say how a session stands; with --json, give all that it holds')
    .argument(...ID)
    .option(...AS_JSON)
    .action(async (id, options) => (await load()).show(id, options));
  sessions
    .command('export')
    .description("print or save a session's result")
    .argument(...ID)
    .option(
      '--format <format>',
      'such as md, html, pdf, csv, xlsx or archive (default: by the name of --out, or md or csv)',
    )
    .option('--out <file>', 'write it to this file')
    .option(...AS_JSON)
    .action(async (id, options) => (await load()).exportSession(id, options));
  sessions
    .command('delete')
    .description('delete an ended session for good')
    .argument(...ID)
    .option('--uploads', 'also delete the uploads that no other session uses')
    .option(...AS_JSON)
    .action(async (id, options) => (await load()).remove(id, options));
}

export function addRecheckCommand(program: Command): void {
  program
    .command('recheck')
    .description("read an ended session's sources again, and say what changed")
    .argument(...ID)
    .option('--budget <dollars>', `the most to spend (default: ${DEFAULT_RECHECK_BUDGET_USD})`, parseBudget)
    .option('--latest', "show the last recheck's result, and read nothing")
    .option(...AS_JSON)
    .action(async (id, options) => (await import('./commands/recheck.ts')).recheck(id, options));
}
