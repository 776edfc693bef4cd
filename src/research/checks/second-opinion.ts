import { z } from 'zod';
import type { Model } from '../../models/contract.ts';
import type { Micros } from '../../money.ts';
import { squeeze } from '../../text/words.ts';
import { type AskModel, fitting } from '../model-calls.ts';
import { listOf } from '../model-replies.ts';
import type { Phase } from '../ports.ts';
import { JUDGE_RULES } from './judge-prompt.ts';

const PER_CALL = 16;
const TOKENS_PER_VERDICT = 24;

const verdicts = z.enum(['supported', 'partial', 'contradicted', 'unsupported']);
const REPLY = z.object({
  verdicts: listOf(z.object({ item: z.coerce.number(), verdict: verdicts })),
  conflicts: listOf(z.array(z.coerce.number()).length(2)).catch([]),
});

export interface Case {
  statement: string;
  quotes: string[];
  /** It claims to follow from its quotes, and not to stand in them. */
  isInference?: boolean;
}

export interface Opinions<Item> {
  /** A case that the model did not rule on is absent. */
  verdicts: Map<Item, z.output<typeof verdicts>>;
  /** Pairs of cases that cannot both be true. */
  conflicts: [Item, Item][];
  /** Why some cases were not ruled on. */
  failure?: string;
}

const show = ({ statement, quotes, isInference }: Case, number = 99): string =>
  [
    `Item ${number}`,
    `${isInference ? 'Inference' : 'Statement'}: ${squeeze(statement)}`,
    ...quotes.map((quote) => `Quote: ${squeeze(quote)}`),
  ].join('\n');

/** A model's verdicts, in batches. It sees each statement with its quotes and nothing else, and can only pick a verdict. */
export async function secondOpinion<Item extends Case>(
  cases: Item[],
  { ask, model, phase, keep }: { ask: AskModel; model: Model; phase: Phase; keep?: Micros },
): Promise<Opinions<Item>> {
  const opinions: Opinions<Item> = { verdicts: new Map(), conflicts: [] };
  let left = cases;
  while (left.length > 0) {
    let batch = left.slice(0, PER_CALL);
    const answer = await ask({
      ...{ model, phase, keep },
      system: JUDGE_RULES,
      prompt(room) {
        batch = batch.slice(0, Math.max(1, fitting(room, '', batch, show).length));
        return batch.map((item, at) => show(item, at + 1)).join('\n\n');
      },
      reply: REPLY,
      maxOutputTokens: 80 + TOKENS_PER_VERDICT * batch.length,
    });
    if (!answer.ok) return { ...opinions, failure: answer.message };
    for (const { item, verdict } of answer.reply.verdicts) {
      const ruled = batch[item - 1];
      if (ruled) opinions.verdicts.set(ruled, verdict);
    }
    for (const pair of answer.reply.conflicts) {
      const [one, other] = pair.map((item) => batch[item - 1]);
      if (one && other && one !== other) opinions.conflicts.push([one, other]);
    }
    left = left.slice(batch.length);
  }
  return opinions;
}
