import { checkAgainst, type Fault, findFaults } from '../checks/checks.ts';
import type { Claim } from '../results.ts';
import type { ResearchState } from '../state.ts';

/** The gravest first. `unconfirmed` is no fault: it is what an honest paraphrase gets. */
export const PROBLEMS = ['failed', 'unknown_claim', 'uncited', 'removed', 'unconfirmed'] as const;

export type Outcome = (typeof PROBLEMS)[number] | 'confirmed' | 'inference';

/** What became of one part of an analysis. */
export interface Review {
  text: string;
  claimIds: string[];
  outcome: Outcome;
  reasons: string[];
}

interface Cited {
  text: string;
  /** The words that it leans on: a cell's row and column. They count towards confirming it, not towards failing it. */
  lead: string;
  claimIds: string[];
  isInference: boolean;
}

/** A claim's quotes, with what the report shows beside them: their sources' titles, dates, headings and columns. */
export function groundsOf({ evidence, method, text }: Claim, { sources }: ResearchState): string {
  const parts = evidence.flatMap(({ sourceId, heading, quote }) => {
    const source = sources.find(({ id }) => id === sourceId);
    return [source?.title, source?.site, source?.publishedAt, heading, quote];
  });
  // A model's claim has passed its checks, and may name what its quote only points back to.
  return [...parts, method !== 'quote' && text].filter(Boolean).join('\n');
}

/**
 * A page often leaves its own subject unnamed, so a name from the prompt is a doubt and not a hard fault.
 * A conclusion may also deny or doubt what no single quote does.
 */
function isHard({ kind }: Fault, isInference: boolean, faultsGivenPrompt: Fault[]): boolean {
  if (kind === 'name') return faultsGivenPrompt.some((other) => other.kind === 'name');
  return !isInference || (kind !== 'negation' && kind !== 'hedge');
}

/** Checks a statement against the claims that it cites, in code alone. */
export function reviewStatement({ text, lead, claimIds, isInference }: Cited, state: ResearchState): Review {
  const review = (outcome: Outcome, ...reasons: string[]): Review => ({ text, claimIds, outcome, reasons });
  if (claimIds.length === 0) return review('uncited', 'It cites no claim.');
  const unknown = claimIds.filter((id) => !state.claims.some((claim) => claim.id === id));
  if (unknown.length > 0) return review('unknown_claim', `This session has no claim ${unknown.join(', ')}.`);

  const grounds = state.claims
    .filter(({ id }) => claimIds.includes(id))
    .map((claim) => groundsOf(claim, state))
    .join('\n');
  const faults = findFaults(text, grounds);
  const faultsGivenPrompt = findFaults(text, `${grounds}\n${state.brief.prompt}`);
  const hard = faults.filter((fault) => isHard(fault, isInference, faultsGivenPrompt));
  if (hard.length > 0) return review('failed', ...hard.map(({ message }) => message));
  if (isInference) return review('inference');

  const check = checkAgainst(lead + text, grounds);
  if (check.verdict === 'supported' && faults.length === 0) return review('confirmed');
  return review(
    'unconfirmed',
    'It could not be confirmed by its words. It may be a fair paraphrase: compare it with the quotes.',
    ...check.faults.map(({ message }) => message),
  );
}
