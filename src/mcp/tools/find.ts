import { z } from 'zod';
import {
  DEFAULT_FIND_BUDGET_USD,
  DEFAULT_FIND_WORDS,
  MAX_BUDGET_USD,
  MAX_FIND_WORDS,
  MIN_BUDGET_USD,
  MIN_FIND_WORDS,
} from '../../sessions/limits.ts';
import { questionParameters, session_id } from '../parameters.ts';
import { presentFind } from '../present/find.ts';
import { describeProgress } from '../present/session.ts';
import { defineTool, STARTS_RESEARCH } from '../tool.ts';

/** A word of a quote, with its share of the fields beside it. Asking for more words than fit would only hide quotes. */
const BYTES_PER_WORD = 10;

export const find = defineTool({
  name: 'webhound_find',
  title: 'Find quotes that answer a question',
  description:
    'Searches, reads and ranks, and returns the verbatim passages that answer one question, best first, in seconds. ' +
    'The first choice for a fact, an error or a how-to. Give queries in the words that the manual would use. ' +
    'answer_status is answered, unsure or not_found. Spends up to the budget as cost, of which only billed_usd is real money.',
  annotations: STARTS_RESEARCH,
  input: z.object({
    ...questionParameters,
    session_id: session_id
      .optional()
      .describe('An earlier find or completed report to add to. Its sources are used, and no quote is repeated.'),
    search: z.boolean().optional().describe("False uses only urls and the session's stored sources."),
    max_words: z
      .int()
      .min(MIN_FIND_WORDS)
      .max(MAX_FIND_WORDS)
      .default(DEFAULT_FIND_WORDS)
      .describe('The most words of quotes.'),
    budget: z
      .number()
      .min(MIN_BUDGET_USD)
      .max(MAX_BUDGET_USD)
      .optional()
      .describe(
        `The most that this call may cost, in dollars. If left out, ${DEFAULT_FIND_BUDGET_USD}, within what is left of a budget that was set for the session.`,
      ),
  }),
  async run({ session_id, max_words, budget, ...asked }, { sessions, caller, profile, signal, progress }) {
    const maxWords = Math.min(max_words, Math.floor(profile.pageBytes / BYTES_PER_WORD));
    const outcome = await sessions.find(
      caller.userId,
      { ...asked, sessionId: session_id, maxWords, budgetUsd: budget },
      {
        timeoutMs: profile.maxWaitSeconds * 1000,
        signal,
        onWaiting: (session) => progress?.(describeProgress(session)),
      },
    );
    return presentFind(outcome, profile.pageBytes);
  },
});
