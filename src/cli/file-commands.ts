import type { Command } from 'commander';
import { parseId } from './arguments.ts';

export function addFileCommands(program: Command): void {
  const load = () => import('./commands/files.ts');
  const files = program.command('files').description('list and delete uploads');
  files
    .command('list', { isDefault: true })
    .description('list uploads, newest first')
    .option('--page <number>', 'which page of 200 to show')
    .option('--json', 'print the result as JSON')
    .action(async (options) => (await load()).listFiles(options));
  files
    .command('delete')
    .description("erase uploads' text for good")
    .argument('<ids...>', 'from `webhound files list`', (id, earlier: string[] = []) => [...earlier, parseId(id)])
    .action(async (ids) => (await load()).deleteFiles(ids));
}
