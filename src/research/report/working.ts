import { autolink, escapeMarkdown, plural } from '../../text/markdown.ts';
import { findingsOf } from '../findings.ts';
import type { Gathered } from '../gather.ts';
import type { Claim, Rejection, Step } from '../results.ts';
import { type ResearchState, sourcesById, usesWeb } from '../state.ts';

/** A Markdown section with one item a line, or nothing when there are no items. */
export const listSection = (heading: string, items: string[]): string[] =>
  items.length === 0 ? [] : [`## ${heading}`, items.map((item) => `- ${item}`).join('\n')];

/** What one cycle did and found. */
export function workingDocument(
  state: ResearchState,
  gathered: Gathered,
  newClaims: Claim[],
  rejections: Rejection[],
): Step<unknown>['document'] {
  const sources = sourcesById(state);
  const name = `Cycle ${state.cycle}`;
  const addresses = (heading: string, items: string[]) => listSection(heading, [...new Set(items)].map(autolink));
  const section = (heading: string, items: string[]) => listSection(heading, [...new Set(items)].map(escapeMarkdown));
  const describe = ({ id, text, evidence }: Claim) =>
    `${id}: ${text} (${sources.get(evidence[0]?.sourceId ?? '')?.title})`;
  const parts = [
    `# ${name}`,
    ...section(
      'Questions',
      findingsOf(state).questions.map(({ text, status }) => `${text} (${status})`),
    ),
    ...section(
      'Searched',
      gathered.searched.map(
        ({ lead, hits }) => `${lead.query} (${usesWeb(state) ? plural(hits, 'result') : 'files only'})`,
      ),
    ),
    ...section(
      'Searches that failed',
      gathered.failedSearches.map(({ lead }) => lead.query),
    ),
    ...addresses(
      'Read',
      gathered.read.map(({ lead }) => lead.url),
    ),
    ...section(
      'Not read',
      gathered.failedPages.map(({ lead, failure }) => `${lead.url}: ${failure.message}`),
    ),
    ...section('New claims', newClaims.map(describe)),
    ...section(
      'Rejected',
      rejections.map(({ statement, reason }) => `${statement} (${reason})`),
    ),
  ];
  return { kind: 'working', name, markdown: `${parts.join('\n\n')}\n` };
}
