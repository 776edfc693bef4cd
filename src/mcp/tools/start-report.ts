import { z } from 'zod';
import { start, startParameters } from '../starting.ts';
import { defineTool, STARTS_RESEARCH } from '../tool.ts';

export const startReport = defineTool({
  name: 'webhound_start_report',
  title: 'Start a research report',
  description:
    'Starts research that ends in a report whose every statement leads to a quote. Returns a session_id at once; ' +
    'then call webhound_wait. Use it for a broad subject, with a plan, after agreeing on a budget with the user; for ' +
    'one question, use webhound_find. Spends up to the budget as cost, of which only billed_usd is real money. The same call within 60 s gives the ' +
    'same running session.',
  annotations: STARTS_RESEARCH,
  input: z.object({
    ...startParameters,
    output_instructions: z.string().optional().describe('Wishes for the form of the report.'),
  }),
  run: async (args, call) => (await start(args, { outputInstructions: args.output_instructions }, call)).reply,
});
