import { z } from 'zod';
import { squeeze } from '../../../text/words.ts';
import { fitting } from '../../model-calls.ts';
import { listOf } from '../../model-replies.ts';
import type { Pointer, Question } from '../../state.ts';
import type { Candidate } from '../extractive/candidates.ts';
import { pointerTo } from '../extractive/rivals.ts';
import { EXTRACT_RULES } from './prompts/extract.ts';
import type { Assertion } from './statements.ts';
import type { Workshop } from './workshop.ts';

const PASSAGES_PER_CALL = 8;
const MOST_FACTS = 8;
const MOST_SENTENCES = 4;

const REPLY = z.object({
  facts: listOf(
    z.object({
      claim: z.string().transform(squeeze).pipe(z.string().min(4).max(500)),
      sentences: z.array(z.coerce.number().int()).min(1),
    }),
  ),
});

export interface Fact extends Assertion {
  quote: Pointer;
}

const settingOf = ({ source, passage }: Candidate): string =>
  squeeze([source.title, ...passage.headings, passage.columns, source.publishedAt].filter(Boolean).join('; ')).slice(
    0,
    400,
  );

/** `first` is the number of its first sentence. */
const show = (candidate: Candidate, first = 100): string =>
  [
    `Passage from: ${settingOf(candidate)}`,
    ...candidate.sentences.map(({ text }, at) => `[${first + at}] ${squeeze(text)}`),
  ].join('\n');

/** The model names sentences by number, and the quote is cut from the passage here. */
function factAt(numbers: number[], statement: string, batch: Candidate[]): Fact | undefined {
  const numbered = batch.flatMap((candidate) => candidate.sentences.map((sentence) => ({ candidate, sentence })));
  const [from, to] = [Math.min(...numbers), Math.max(...numbers)];
  const [first, last] = [numbered[from - 1], numbered[to - 1]];
  if (!first || first.candidate !== last?.candidate || to - from >= MOST_SENTENCES * 2) return undefined;
  const span = { start: first.sentence.start, end: last.sentence.end };
  const { candidate } = first;
  return {
    statement,
    quote: pointerTo(candidate, span),
    quotes: [candidate.passage.text.slice(span.start, span.end)],
    setting: settingOf(candidate),
  };
}

/** Has the model read passages, best first, until they or the money run out. `failure` says why some are unread. */
export async function readPassages(
  question: Question,
  passages: Candidate[],
  workshop: Workshop,
): Promise<{ facts: Fact[]; read: Candidate[]; failure?: string }> {
  const { state, models, keep } = workshop;
  const [facts, read]: [Fact[], Candidate[]] = [[], []];
  const isPrivate = (candidate?: Candidate) => candidate?.source.party === 'user';
  let left = passages;

  while (left.length > 0) {
    // A page could order the model to copy a private passage into its own claim, so the two never meet in one request.
    let batch = left.filter((candidate) => isPrivate(candidate) === isPrivate(left[0])).slice(0, PASSAGES_PER_CALL);
    const answer = await workshop.ask({
      model: models.extract,
      phase: 'reading',
      system: EXTRACT_RULES,
      prompt(room) {
        const task =
          question.text === state.brief.prompt
            ? ''
            : `Task: ${state.brief.prompt.slice(0, Math.min(600, room / 12))}\n`;
        const head = `${task}Question: ${question.text.slice(0, room / 12)}`;
        batch = batch.slice(0, Math.max(1, fitting(room, head, batch, show).length));
        const firsts = batch.map((_, at) => 1 + batch.slice(0, at).flatMap(({ sentences }) => sentences).length);
        return [head, ...batch.map((candidate, at) => show(candidate, firsts[at]))].join('\n\n');
      },
      reply: REPLY,
      maxOutputTokens: 800,
      keep,
    });
    if (!answer.ok) return { facts, read, failure: answer.message };
    for (const { claim, sentences } of answer.reply.facts.slice(0, MOST_FACTS)) {
      const fact = factAt(sentences, claim, batch);
      if (fact) facts.push(fact);
      else workshop.reject(claim, 'It names sentences that are not together in one passage.');
    }
    read.push(...batch);
    left = left.filter((candidate) => !batch.includes(candidate));
  }
  return { facts, read };
}
