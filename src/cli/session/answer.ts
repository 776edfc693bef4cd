import { z } from 'zod';
import { oneLine } from '../terminal.ts';

export const AnswerFields = z.object({
  answer_status: z.enum(['answered', 'unsure', 'not_found']).optional(),
  missing_terms: z.array(z.string()).default([]),
});

const STATUSES = {
  answered: 'Answered.',
  unsure: 'Unsure whether the quotes answer the question.',
  not_found: 'Not answered: nothing that was read answers the question.',
};

/** Empty where nothing could tell, as for a dataset. */
export function describeAnswer({ answer_status, missing_terms }: z.output<typeof AnswerFields>): string {
  if (!answer_status) return '';
  const missing = missing_terms.length > 0 && `No source has: ${oneLine(missing_terms.join(', '))}.`;
  const advice = answer_status !== 'answered' && "Try --query with the manual's own words, or --url with its page.";
  return [STATUSES[answer_status], missing, advice].filter(Boolean).join(' ');
}
