// Programmers' questions about real manuals: how well they are answered, and at what cost. See docs/benchmarks.md.

import { mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { badInput, parseBudget } from '../../src/cli/arguments.ts';
import { explain, print, tell } from '../../src/cli/terminal.ts';
import { packageRoot } from '../../src/package.ts';
import { printFigures } from '../stress/figures.ts';
import { wholeNumber } from '../stress/flags.ts';
import { type Build, buildCommit, prepareBuild } from './builds.ts';
import { checkExpectation, type Expectation, type Figures, figureTable, parseExpectation } from './figures.ts';
import { loadManuals } from './manuals.ts';
import { measureQuality, type QualityOptions, qualityNames, WAYS } from './quality.ts';
import { checkLabels, type Question, readQuestions } from './questions.ts';
import { measureResources, type ResourceOptions, resourceNames } from './resources.ts';
import { startWeb, type Web } from './web.ts';

interface Options {
  only?: string[];
  baseline?: string;
  baselineDir?: string;
  cache: string;
  expect?: Expectation[];
}

type Measure = (run: {
  build: Build;
  isBaseline: boolean;
  web: Web;
  questions: Question[];
  scratch: string;
}) => Promise<Figures>;

/** npm runs a script in the project's folder, wherever it was typed. */
const parsePath = (text: string) => resolve(process.env.INIT_CWD ?? '.', text);

async function compare(
  { only, baseline, baselineDir, cache, expect = [] }: Options,
  names: string[],
  measure: Measure,
) {
  for (const { text, name, isRelative } of expect) {
    if (!names.includes(name)) throw badInput(`This run has no figure "${name}".`, `It has ${names.join(', ')}.`);
    if (isRelative && !baseline && !baselineDir) throw badInput(`"${text}" needs a baseline.`, 'Add --baseline.');
  }
  const questions = readQuestions(only);
  const baselineRoot = baseline ? buildCommit(baseline, cache) : baselineDir;
  const pages = loadManuals(cache);
  checkLabels(questions, pages);

  const web = await startWeb(pages);
  const scratch = mkdtempSync(join(tmpdir(), 'webhound-manuals-'));
  const columns: Record<string, Figures> = {};
  try {
    const current = await prepareBuild('current', packageRoot, web.env, scratch);
    const earlier = baselineRoot ? [await prepareBuild('baseline', baselineRoot, web.env, scratch)] : [];
    for (const build of [current, ...earlier])
      columns[build.name] = await measure({ build, isBaseline: build !== current, web, questions, scratch });
  } finally {
    await web.close();
    rmSync(scratch, { recursive: true });
  }
  print(figureTable(names, columns));
  if (expect.length > 0)
    printFigures(expect.map((it) => checkExpectation(it, columns.current ?? {}, columns.baseline)));
}

const program = new Command('npm run bench:manuals --').description('See docs/benchmarks.md.');

const addMode = (name: string, description: string, isDefault = false) =>
  program
    .command(name, { isDefault })
    .description(description)
    .option('--only <ids or kinds...>', 'keep to these questions')
    .addOption(new Option('--baseline <commit>', 'also build and measure this commit').conflicts('baselineDir'))
    .option('--baseline-dir <folder>', 'also measure the clone in this folder', parsePath)
    .option(
      '--cache <folder>',
      'where the manuals and the baseline are kept',
      parsePath,
      join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'webhound-bench'),
    )
    .option('--expect <limit>', "fail unless it holds, as in 'name>=0.5'", (text, before: Expectation[] = []) => [
      ...before,
      parseExpectation(text),
    ]);

// The released baseline has neither `plan` nor `webhound_find`.
addMode('quality', 'Scores the answers.', true)
  .addOption(new Option('--ways <ways...>', 'how to ask').choices(WAYS).default(WAYS))
  .option('--budget <dollars>', 'the budget of each report', parseBudget, 1)
  .option('--show', 'print each question and its result')
  .action((options: Options & QualityOptions) =>
    compare(options, qualityNames(options), ({ build, isBaseline, web, questions }) => {
      const ways = options.ways.filter((way) => !isBaseline || way === 'prompt');
      return measureQuality(build, web, questions, { ...options, ways });
    }),
  );

const parseBudgets = (text: string) => text.split(',').map(parseBudget);

addMode('resources', "Measures the server's CPU, memory and delays.")
  .option('--budgets <dollars>', 'one report at each', parseBudgets, [1, 5, 10, 20])
  .option('--baseline-budgets <dollars>', 'those to run on the baseline too (default: the first)', parseBudgets)
  .option('--finds <number>', 'how many calls of webhound_find to time', wholeNumber, 7)
  .action((options: Options & ResourceOptions & { baselineBudgets?: number[] }) => {
    const ofBaseline = { budgets: options.baselineBudgets ?? options.budgets.slice(0, 1), finds: 0 };
    if (ofBaseline.budgets.some((budget) => !options.budgets.includes(budget)))
      throw badInput('--baseline-budgets has a budget that --budgets lacks.', 'Add it there too.');
    return compare(options, resourceNames(options), ({ build, isBaseline, web, questions, scratch }) =>
      measureResources(build, web, questions, isBaseline ? ofBaseline : options, scratch),
    );
  });

await program.parseAsync().catch((error) => {
  tell(explain(error));
  process.exitCode = 1;
});
