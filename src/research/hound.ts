import { plural } from '../text/markdown.ts';
import { assemble } from './assembly.ts';
import { openDesk } from './desk.ts';
import type { Desk, Engine } from './engine.ts';
import { execute } from './executor.ts';
import { findingsOf, warningsOf } from './findings.ts';
import { createIntake } from './intake.ts';
import { ownSiteLeads } from './own-sites.ts';
import { choosePlan, type Plan } from './planner.ts';
import type { Ports } from './ports.ts';
import { workingDocument } from './report/working.ts';
import type { Steering, Step } from './results.ts';
import { awaitBlockedBackend, handleSetbacks, reopenPages, reopenSearches } from './setbacks.ts';
import { type Ending, type ResearchState, usesWeb } from './state.ts';
import { verify } from './verifier.ts';

export { type ResearchState, startResearch } from './state.ts';

export interface Hound {
  /** Takes one step: a cycle of planning, executing and verifying, or the assembly. An ended state is reopened. */
  advance(state: ResearchState, steering: Steering[], ports: Ports): Promise<Step<ResearchState>>;
}

export function createHound(engine: Engine): Hound {
  return {
    async advance(before, steering, ports) {
      const state = structuredClone(before);
      const desk = await openDesk(state, ports);
      if (state.stage === 'ended' || (state.questions.length > 0 && steering.length > 0)) reopen(state);
      if (state.stage === 'assembling') return assemble(state, engine, desk);
      return runCycle(state, engine, desk, steering);
    },
  };
}

/** Whatever stood in the way may have passed, so what failed is tried again. */
function reopen(state: ResearchState): void {
  Object.assign(state, {
    stage: 'researching',
    ending: undefined,
    outage: undefined,
    noWeb: undefined,
  });
  state.notebook.unreadQuestions = [];
  reopenSearches(state);
  reopenPages(state);
}

async function runCycle(
  state: ResearchState,
  engine: Engine,
  desk: Desk,
  steering: Steering[],
): Promise<Step<ResearchState>> {
  const { ports, depth, budget } = desk;
  const intake = createIntake(state, engine, desk);
  const isLate = () => ports.deadline !== undefined && ports.now() >= ports.deadline;

  ports.report({ phase: 'planning', detail: `Cycle ${state.cycle + 1}` });
  if (state.questions.length === 0) await intake.takePrompt();
  for (const given of steering) await intake.takeSteering(given);
  let plan: Plan = { leads: [], unaffordable: [] };
  if (!isLate()) {
    const ownPages = usesWeb(state) ? await ownSiteLeads(state, desk) : [];
    // Waiting costs nothing, so in an outage only the leads that it held up are tried.
    const isHeldUp = state.outage && state.agenda.length > 0;
    const { questions, leads } = isHeldUp ? { questions: [], leads: [] } : await engine.plan(desk);
    await intake.takeQuestions(questions);
    const money = budget - state.spent - engine.holdBack(desk);
    plan = choosePlan(state, [...state.agenda, ...ownPages, ...leads], depth, money);
    // A page that the user gave is not proposed again, so it waits here for more budget.
    state.agenda = state.agenda.filter((lead) => lead.kind === 'page' && plan.unaffordable.includes(lead));
  }

  const haul = await execute(plan.leads, desk);
  await intake.takeHaul(haul);
  let waitUntil = await handleSetbacks(state, haul, ports);
  ports.report({ phase: 'verifying', detail: plural(state.passages.length, 'passage') });
  const gotAnswers = haul.searched.length + haul.read.length > 0 || steering.length > 0;
  const rejectedBefore = state.rejections.length;
  const newClaims = gotAnswers || !state.outage ? await verify(state, engine, desk) : [];
  state.spent = (await ports.ledger.balance()).spent;

  if (gotAnswers) state.cycle += 1;
  if (!state.outage) state.cyclesWithoutNews = newClaims.length > 0 ? 0 : state.cyclesWithoutNews + 1;
  const giveUpAt = Math.min((state.outage?.since ?? Infinity) + ports.patienceMs, ports.deadline ?? Infinity);

  function ending(): Ending | undefined {
    if (state.outage) return ports.now() >= giveUpAt ? 'interrupted' : undefined;
    if (isLate()) return 'deadline';
    if (plan.leads.length === 0) return plan.unaffordable.length > 0 ? 'budget' : 'exhausted';
    return state.cyclesWithoutNews >= depth.idleCycles && state.agenda.length === 0 ? 'exhausted' : undefined;
  }
  state.ending = ending();
  if (state.ending === 'exhausted') {
    waitUntil = awaitBlockedBackend(state, ports);
    if (state.outage) state.ending = waitUntil ? undefined : 'interrupted';
  }
  if (state.ending) state.stage = 'assembling';

  const until = state.ending || waitUntil === undefined ? undefined : Math.min(waitUntil, giveUpAt);
  const detail = state.outage?.message ?? `${plural(newClaims.length, 'new claim')} in cycle ${state.cycle}`;
  const phase = state.ending ? 'assembling' : 'planning';
  return {
    state,
    next: until ? { kind: 'wait', until } : { kind: 'continue' },
    activity: { phase: until ? 'waiting' : phase, detail, cycle: state.cycle },
    alerts: warningsOf(state),
    findings: findingsOf(state),
    document: gotAnswers ? workingDocument(state, haul, newClaims, state.rejections.slice(rejectedBefore)) : undefined,
  };
}
