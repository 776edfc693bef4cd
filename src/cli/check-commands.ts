import type { Command } from 'commander';
import { DEFAULT_CHECK_BUDGET_USD } from '../sessions/limits.ts';
import { parseCheckBudget } from './arguments.ts';

export function addCheckCommands(program: Command): void {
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
