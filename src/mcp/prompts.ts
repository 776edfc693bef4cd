import type { GetPromptResult, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const required = (description: string) => z.string().trim().min(1).describe(description);
const budget = z.string().optional().describe('The cap on cost, in dollars. Your saved default if left out.');

const said = (...paragraphs: string[]): GetPromptResult => ({
  messages: [{ role: 'user', content: { type: 'text', text: paragraphs.join('\n\n') } }],
});

const budgetLine = (dollars = ''): string =>
  dollars.trim() ? `Budget in dollars: ${dollars.trim()}` : 'Leave the budget out, so that my default applies.';

/** Requests that a user can pick in an editor, often as slash commands. */
export function registerPrompts(mcp: McpServer): void {
  mcp.registerPrompt(
    'webhound_report_brief',
    {
      title: 'Research a question',
      description: 'Has Webhound research a question and bring back a cited report.',
      argsSchema: z.object({ question: required('What to find out.'), budget }),
    },
    (args) =>
      said(
        `Research this with Webhound:\n${args.question}`,
        budgetLine(args.budget),
        'Call webhound_start_report once. The session sees only its prompt, so add what it needs from our conversation, ' +
          'and give a plan with queries in the words that an expert would use. ' +
          'Follow it with webhound_wait until done is true, then read webhound_get_output. ' +
          'Give me the answer with its sources, any alerts, and what was left open.',
      ),
  );

  mcp.registerPrompt(
    'webhound_dataset_brief',
    {
      title: 'Build a table',
      description: 'Has Webhound build a table in which every cell has its quote.',
      argsSchema: z.object({
        task: required('Which things to list, and what to find out about each.'),
        schema: z.string().optional().describe('The columns, in words or as JSON Schema.'),
        budget,
      }),
    },
    (args) =>
      said(
        `Build this table with Webhound:\n${args.task}`,
        args.schema?.trim() ? `Columns:\n${args.schema}` : 'Choose the columns, with one that identifies a row.',
        budgetLine(args.budget),
        'Call webhound_start_dataset once, with the columns as its schema. ' +
          'Follow it with webhound_wait until done is true, then read webhound_get_output. ' +
          'Show me the rows, and say which cells are empty and why. Do not fill them from memory.',
      ),
  );

  mcp.registerPrompt(
    'webhound_troubleshoot_session',
    {
      title: 'Troubleshoot a session',
      description: 'Finds out why a session is slow, held, empty or failed.',
      argsSchema: z.object({ session_id: required("The session's id.") }),
    },
    (args) =>
      said(
        `Find out how Webhound session ${args.session_id} stands.`,
        'Call webhound_watch, and read its completion_state, activity and alerts. ' +
          'If they point at the server, call webhound_health. Tell me the cause and the next step. ' +
          'Ask me before you stop it, resume it, add to its budget or start another.',
      ),
  );
}
