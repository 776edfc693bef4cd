import { plural } from '../text/markdown.ts';
import { analyzerFor } from '../text/terms.ts';
import { overallAnswer } from './answer.ts';
import type { Engine, StepContext } from './engine.ts';
import { findingsOf, warningsOf } from './findings.ts';
import { BRIEF_LABEL } from './report/brief.ts';
import { notices } from './report/caveats.ts';
import { renderReport } from './report/report.ts';
import type { Alert, Next, Step } from './results.ts';
import { couldNotLook, type ResearchState } from './state.ts';

const QUERIES_SHOWN = 5;

export function whatWasTried({ searches, sources, skipped, brief, language }: ResearchState): string {
  const result = brief.table ? 'table' : 'report';
  if (searches.length === 0 && analyzerFor(language).stems(brief.prompt).length === 0)
    return `The prompt has no word to search for, only very common words or symbols, so there is no ${result}.`;
  const queries = searches.slice(0, QUERIES_SHOWN).map(({ query }) => `"${query.slice(0, 120)}"`);
  const searched =
    brief.useWeb && queries.length > 0
      ? ` It made ${plural(searches.length, 'search', 'searches')}: ${queries.join(', ')}.`
      : '';
  const unread = skipped[0] ? ` It could not read ${plural(skipped.length, 'page')}: ${skipped[0].message}` : '';
  const where = sources.length > 0 ? ` in ${plural(sources.length, 'source')}` : '';
  return `Nothing relevant was found${where}, so there is no ${result}.${searched}${unread}`;
}

/** With no evidence there is no report. A session that could not look at all has failed; one that looked is complete. */
function emptyEnding(state: ResearchState, done: Next): Pick<Step<ResearchState>, 'next' | 'alerts'> {
  const warnings = warningsOf(state);
  if (couldNotLook(state))
    return { next: { kind: 'failed' }, alerts: warnings.map((alert) => ({ ...alert, severity: 'error' })) };
  const empty: Alert = {
    severity: 'error',
    code: 'empty_output',
    message: [whatWasTried(state), ...notices(state)].join(' '),
    nextAction:
      state.ending === 'budget'
        ? 'Resume the session with more budget.'
        : 'Ask again in the words that a source would use, or give pages or files to start from.',
  };
  return { next: done, alerts: [empty, ...warnings] };
}

export async function assemble(state: ResearchState, engine: Engine, step: StepContext): Promise<Step<ResearchState>> {
  state.stage = 'ended';
  const done: Next = { kind: 'done', reason: state.ending === 'exhausted' ? 'natural_complete' : 'budget_complete' };
  const activity = { phase: 'assembling', detail: plural(state.claims.length, 'claim'), cycle: state.cycle } as const;
  if (state.claims.length === 0)
    return {
      state,
      activity,
      findings: findingsOf(state),
      answer: { ...overallAnswer(state.questions), status: 'not_found' },
      ...emptyEnding(state, done),
    };

  step.ports.report(activity);
  const draft = await engine.write(step);
  state.spent = (await step.ports.ledger.balance()).spent;
  const { markdown, claims, marks } = await renderReport(draft, step);
  if (claims.length === 0) throw new Error(`The ${engine.name} engine wrote a report that cites nothing`);
  state.claims = claims;
  state.isWritten = draft.label !== BRIEF_LABEL;
  const findings = findingsOf(state);
  return {
    state,
    next: done,
    activity,
    alerts: warningsOf(state),
    findings,
    answer: overallAnswer(state.questions),
    document: { kind: 'output', name: 'Report', markdown, evidence: { marks, claims, sources: findings.sources } },
  };
}
