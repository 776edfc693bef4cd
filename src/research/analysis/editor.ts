import { findFaults } from '../checks/checks.ts';
import type { DraftStatement } from '../drafts/read-draft.ts';
import type { Statement } from '../report/draft.ts';
import type { ResearchState } from '../state.ts';
import { groundsOf, type Outcome, type Review, reviewStatement } from './review.ts';

/** What some Markdown viewer would turn into a link, with no markup around it. */
const ADDRESS =
  /(?<![\w+.@-])(?:www\.|[\w+.-]+@(?=[\w-]+\.[a-z]))[^\s<>"”]*[\w/]|(?:https?|ftp):\/\/[^\s<>"”]*[^\s<>"”.,;)]/gi;

const WARNINGS: Partial<Record<Outcome, string>> = {
  failed: 'Failed the check',
  unknown_claim: 'Cites an unknown claim',
  uncited: 'Cites nothing',
  unconfirmed: 'Not confirmed by its words',
};

/** Only the renderer makes links and citation marks, so text that would look like one is changed. */
export const disarm = (text: string): string =>
  text
    .replace(ADDRESS, '(address removed)')
    .replace(/(?<![\w\]])(?:\[[\d\s,–-]+\])+/g, (marks) => marks.replaceAll('[', '(').replaceAll(']', ')'));

export type Editor = ReturnType<typeof createEditor>;

/** Turns the parts of an analysis into a report's, and keeps a review of each. */
export function createEditor(sessionId: string, state: ResearchState) {
  const reviews: Review[] = [];
  const known = [state.brief.prompt, ...state.claims.map((claim) => groundsOf(claim, state))].join('\n');

  /** Another session's long id stays long, and so is unknown. */
  const claimIdOf = (label: string) =>
    (label.startsWith(`${sessionId}:`) ? label.slice(label.lastIndexOf(':') + 1) : label).toLowerCase();

  function remove(text: string, reason: string): void {
    reviews.push({ text, claimIds: [], outcome: 'removed', reasons: [reason] });
  }

  /** `lead` is the row and column of a table's cell. */
  function statement({ text, citations, isInference }: DraftStatement, lead = ''): Statement {
    const claimIds = [...new Set(citations.flatMap(({ label }) => (label ? claimIdOf(label) : [])))];
    const review = reviewStatement({ text, lead, claimIds, isInference }, state);
    reviews.push(review);
    const why = review.outcome === 'failed' ? `. ${disarm(review.reasons.join(' '))}` : '';
    const warning = WARNINGS[review.outcome]?.concat(why);
    return { text: disarm(text), claimIds, isInference, warning };
  }

  /** A heading or a label cites nothing, so it may bring no figure, date, quotation or address of its own. */
  function label(text: string): string {
    const faults = findFaults(text.replace(/^\d{1,2}(?:\.\d{1,2})*[.)] /, ''), known).filter(
      ({ kind }) => kind !== 'name' && kind !== 'negation' && kind !== 'hedge',
    );
    if (faults.length === 0) return disarm(text);
    reviews.push({ text, claimIds: [], outcome: 'failed', reasons: faults.map(({ message }) => message) });
    return `${disarm(text)} (${WARNINGS.failed})`;
  }

  return { reviews, remove, statement, label };
}
