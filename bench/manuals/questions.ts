import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { badInput } from '../../src/cli/arguments.ts';
import type { Page } from './manuals.ts';
import { hasPhrase } from './score.ts';

const Question = z.strictObject({
  id: z.string(),
  kind: z.enum(['fact', 'symptom', 'howto', 'broad', 'unanswerable']),
  prompt: z.string(),
  queries: z.array(z.string()).min(2),
  /** The parts of a right answer. One of a point's phrases is enough. */
  points: z.array(z.strictObject({ phrases: z.array(z.string()).min(1), code: z.boolean().optional() })),
  /** The ids of the pages that hold the answer. */
  pages: z.array(z.string()),
});

export type Question = z.infer<typeof Question>;

/** `only` lists ids and kinds. Without it, all the questions. */
export function readQuestions(only?: string[]): Question[] {
  const lines = readFileSync(new URL('questions.jsonl', import.meta.url), 'utf8');
  const questions = lines.split('\n').flatMap((line) => (line ? Question.parse(JSON.parse(line)) : []));
  const unknown = only?.find((name) => !questions.some(({ id, kind }) => name === id || name === kind));
  if (unknown !== undefined)
    throw badInput(`No question has the id or kind "${unknown}".`, 'See bench/manuals/questions.jsonl.');
  return questions.filter(({ id, kind }) => !only || only.includes(id) || only.includes(kind));
}

/** Debian updates its packages, and a phrase that left a manual would pass for a worse ranker. */
export function checkLabels(questions: Question[], pages: Page[]): void {
  for (const question of questions) {
    const gold = pages.filter(({ id }) => question.pages.includes(id));
    const text = gold.map((page) => page.text).join(' ');
    const lost =
      question.pages.find((id) => !gold.some((page) => page.id === id)) ??
      question.points.flatMap(({ phrases }) => phrases).find((phrase) => !hasPhrase(text, phrase));
    if (lost)
      throw badInput(`The manual for ${question.id} lacks "${lost}".`, 'Correct it in bench/manuals/questions.jsonl.');
  }
}
