import { z } from 'zod';
import { checkAgainst } from '../../research/checks/checks.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

const claim = z.object({
  claim: z.string().describe('One statement.'),
  source_text: z.string().describe('The text that it cites.'),
});

export const checkCitations = defineTool({
  name: 'webhound_check_citations',
  title: 'Check citations',
  description: 'Says whether the text that each statement cites supports it, with the deciding quote. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({ claims: z.array(claim).describe('The statements to check.') }),
  async run({ claims }) {
    const results = claims.map(({ claim, source_text }) => {
      const { verdict, faults, spans } = checkAgainst(claim, source_text);
      return { verdict, faults, evidence: spans.map(({ start, end }) => ({ quote: source_text.slice(start, end) })) };
    });
    return { summary: `Statements checked: ${results.length}.`, results };
  },
});
