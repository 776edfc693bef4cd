import { z } from 'zod';
import { MAX_BUDGET_USD } from '../../sessions/limits.ts';
import { context_session_ids, file_ids, plan, session_id } from '../parameters.ts';
import { presentEngine } from '../present/engine.ts';
import { presentSnapshot, summaryOf } from '../present/session.ts';
import { defineTool, STARTS_RESEARCH } from '../tool.ts';

export const resume = defineTool({
  name: 'webhound_resume',
  title: 'Resume a session',
  description:
    'Sets a held, stopped, failed or completed session to work again from the evidence it has, and ends in a new report. ' +
    'Use it, when the user agrees, to dig deeper or change course; then call webhound_wait. Spends the rest of its ' +
    'budget and any that is added.',
  annotations: STARTS_RESEARCH,
  input: z.object({
    session_id,
    additional_budget: z.number().min(0).max(MAX_BUDGET_USD).default(0).describe('Dollars to add to the budget.'),
    guidance: z.string().optional().describe('What to look into next.'),
    plan,
    file_ids,
    context_session_ids,
  }),
  async run(args, { sessions, caller, settings, models, web }) {
    const session = await sessions.resume(caller.userId, args.session_id, {
      additionalBudgetUsd: args.additional_budget,
      guidance: args.guidance,
      plan: args.plan,
      fileIds: args.file_ids,
      contextSessionIds: args.context_session_ids,
    });
    return {
      summary: summaryOf(session),
      ...presentSnapshot(session, settings.publicUrl),
      ...presentEngine(models.current(), web.search),
      resumed: true,
      additional_budget: args.additional_budget,
      guidance_added: Boolean(args.guidance?.trim()),
    };
  },
});
