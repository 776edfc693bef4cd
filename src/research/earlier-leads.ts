import { plural } from '../text/markdown.ts';
import { DISCOVERY } from './datasets/worksheet.ts';
import type { Gathered } from './gather.ts';
import type { PageLead, ResearchState } from './state.ts';

/** The pages that earlier sessions cite. They are weighed like any result of a search, and not like the user's own. */
export function earlierLeads({ brief, questions: [first] }: ResearchState): PageLead[] {
  if (!first) return [];
  const questionId = brief.table ? DISCOVERY : first.id;
  return (brief.leads ?? []).map(({ url }) => ({ kind: 'page', url, questionId }));
}

/** A report can be shared, so this names no other session. */
export function noteEarlierLeads(state: ResearchState, leads: PageLead[], gathered: Gathered): void {
  const read = gathered.read.filter(({ lead }) => leads.includes(lead)).length;
  const failed = gathered.failedPages.filter(({ lead }) => leads.includes(lead)).length;
  if (read + failed === 0) return;
  const taken = plural(read + failed, 'page was', 'pages were');
  state.notices.leads = `${taken} suggested by earlier sessions on this subject, and asked for afresh. No earlier copy was used.`;
}
