import { type Command, Option } from 'commander';
import { DEFAULT_BUDGET_USD, DEFAULT_FIND_BUDGET_USD, DEFAULT_FIND_WORDS } from '../sessions/limits.ts';
import {
  parseBudget,
  parseId,
  parseMinutes,
  parsePrompt,
  parseQuery,
  parseQuestion,
  parseRows,
  parseUrl,
  parseWords,
  repeated,
} from './arguments.ts';

const FORMAT = [
  '--format <format>',
  'of a dataset: such as csv, xlsx, json, jsonl or md (default: by the name of --out, or csv)',
] as const;
const OUT = ['--out <file>', 'write the result to this file, in the format of its extension'] as const;
const QUERY = ['--query <words>', "a search in an expert's words; may be repeated", parseQuery] as const;

const forDataset = (flags: string, description: string) => new Option(flags, description).implies({ dataset: true });

/** The commands that do research, and print its result. */
export function addResearchCommands(program: Command): void {
  program
    .command('find')
    .description('print the quotes that answer one question, in seconds')
    .argument('<question>', 'what to find out, in quotes', parseQuestion)
    .option(...QUERY)
    .option('--url <url>', 'a page to read; may be repeated', repeated(parseUrl))
    .option('--session <id>', 'add to an earlier find or a completed report', parseId)
    .option('--no-search', "use only those pages and the session's sources")
    .option('--max-words <number>', `the most words of quotes (default: ${DEFAULT_FIND_WORDS})`, parseWords)
    .option('--budget <dollars>', `the most that it may cost (default: ${DEFAULT_FIND_BUDGET_USD})`, parseBudget)
    .option('--json', 'print the result as JSON')
    .action(async (question, options) => (await import('./commands/find.ts')).find(question, options));

  program
    .command('research')
    .description('research a prompt and print the report or dataset')
    .argument('<prompt>', 'what to find out, in quotes', parsePrompt)
    .option(
      '--budget <dollars>',
      `how hard to try; with no paid provider, nothing is billed (default: your saved default, or ${DEFAULT_BUDGET_USD})`,
      parseBudget,
    )
    .option(...QUERY)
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
        'a column of that file that may go into searches; may be repeated (needed if several have values)',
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
    .option(...QUERY)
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
