import { searchPrice } from './calls.ts';
import { checkpointQuestion } from './checkpoint.ts';
import { datasetWork } from './datasets/work.ts';
import { openDesk } from './desk.ts';
import { earlierLeads, noteEarlierLeads } from './earlier-leads.ts';
import type { Desk, Engine } from './engine.ts';
import { execute } from './executor.ts';
import { warningsOf } from './findings.ts';
import { choosePlan, type Plan } from './planner.ts';
import type { Ports } from './ports.ts';
import { reportWork } from './report/work.ts';
import type { Hint, Steering, Step } from './results.ts';
import { awaitBlockedBackend, handleSetbacks, reopenPages, reopenSearches } from './setbacks.ts';
import { dateOf, type Ending, type ResearchState } from './state.ts';
import type { Work } from './work.ts';

export { type ResearchState, startResearch } from './state.ts';

const LONGEST_QUERY = 200;

export interface Hound {
  /** Takes one step: a cycle of planning, executing and verifying, or the assembly. An ended state is reopened. */
  advance(state: ResearchState, steering: Steering[], ports: Ports, hints?: Hint[]): Promise<Step<ResearchState>>;
}

export function createHound(engine: Engine): Hound {
  return {
    async advance(before, steering, ports, hints = []) {
      const state = structuredClone(before);
      const desk = await openDesk(state, ports);
      if (state.stage === 'ended' || (state.questions.length > 0 && steering.some(({ midway }) => !midway)))
        reopen(state);
      // A note is worth another cycle to a session that had only run out of leads.
      else if (steering.length > 0 || (hints.length > 0 && state.ending === 'exhausted')) carryOn(state);
      const { table } = state.brief;
      const work = table ? datasetWork(table, state, engine, desk) : reportWork(state, engine, desk);
      const step =
        state.stage === 'assembling'
          ? await work.assemble()
          : askAtCheckpoint(await runCycle(state, work, engine, desk, { steering, hints }), desk);
      state.today = dateOf(ports.now());
      return step;
    },
  };
}

function carryOn(state: ResearchState): void {
  Object.assign(state, { stage: 'researching', ending: undefined, cyclesWithoutNews: 0 });
}

/** Whatever stood in the way may have passed, so what failed is tried again. */
function reopen(state: ResearchState): void {
  carryOn(state);
  Object.assign(state, { outage: undefined, noWeb: undefined });
  for (const topic of Object.keys(state.notices)) if (topic.startsWith('fallback:')) delete state.notices[topic];
  state.notebook.unreadQuestions = [];
  reopenSearches(state);
  reopenPages(state);
}

/** Once, after the first cycle that got anywhere, and only if there is more to do. */
function askAtCheckpoint(step: Step<ResearchState>, desk: Desk): Step<ResearchState> {
  const { state, next, findings } = step;
  const isDue = state.brief.checkpoints && !state.hasAsked && state.cycle > 0 && !state.ending;
  if (!isDue || next.kind !== 'continue' || !findings) return step;
  state.hasAsked = true;
  return { ...step, next: { kind: 'ask', question: checkpointQuestion(desk, findings) } };
}

async function takeHint(work: Work, { summary, urls, angle, hypothesis }: Hint): Promise<void> {
  await work.takeSteering({ urls, snapshotIds: [] });
  const query = angle?.trim() || (hypothesis ? summary.trim() : '');
  if (query) work.takeQuery([...query].slice(0, LONGEST_QUERY).join(''));
}

async function runCycle(
  state: ResearchState,
  work: Work,
  engine: Engine,
  desk: Desk,
  { steering, hints }: { steering: Steering[]; hints: Hint[] },
): Promise<Step<ResearchState>> {
  const { ports, budget } = desk;
  const isLate = () => ports.deadline !== undefined && ports.now() >= ports.deadline;

  ports.report({ phase: 'planning', detail: `Cycle ${state.cycle + 1}` });
  const isFirst = state.questions.length === 0;
  if (isFirst) await work.takePrompt();
  const earlier = isFirst ? earlierLeads(state) : [];
  for (const given of steering) await work.takeSteering(given);
  let plan: Plan = { leads: [], unaffordable: [] };
  const isInTime = !isLate();
  if (isInTime) {
    for (const hint of hints) await takeHint(work, hint);
    // Waiting costs nothing, so in an outage only the leads that it held up are tried.
    const { leads, depth } = await work.propose(state.outage !== undefined && state.agenda.length > 0);
    plan = choosePlan(
      state,
      [...state.agenda, ...leads, ...earlier],
      depth,
      budget - state.spent - engine.holdBack(desk),
      searchPrice(desk.ports.search),
    );
    // A page that the user gave is not proposed again, so it waits here for more budget.
    state.agenda = state.agenda.filter((lead) => lead.kind === 'page' && plan.unaffordable.includes(lead));
  }

  const haul = await execute(plan.leads, desk);
  await work.takeHaul(haul);
  noteEarlierLeads(state, earlier, haul);
  let waitUntil = await handleSetbacks(state, haul, ports);
  const gotAnswers = haul.searched.length + haul.read.length > 0 || steering.length > 0;
  if (gotAnswers || !state.outage) await work.verify();
  state.spent = (await ports.ledger.balance()).spent;

  if (gotAnswers) state.cycle += 1;
  const { hasNews, detail, findings, document } = work.outcome(haul);
  if (!state.outage) state.cyclesWithoutNews = hasNews ? 0 : state.cyclesWithoutNews + 1;
  const giveUpAt = Math.min((state.outage?.since ?? Infinity) + ports.patienceMs, ports.deadline ?? Infinity);

  function ending(): Ending | undefined {
    if (state.outage) return ports.now() >= giveUpAt ? 'interrupted' : undefined;
    if (isLate()) return 'deadline';
    if (plan.leads.length === 0) return plan.unaffordable.length > 0 ? 'budget' : 'exhausted';
    return state.cyclesWithoutNews >= desk.depth.idleCycles && state.agenda.length === 0 ? 'exhausted' : undefined;
  }
  state.ending = ending();
  if (state.ending === 'exhausted') {
    waitUntil = awaitBlockedBackend(state, ports);
    if (state.outage) state.ending = waitUntil ? undefined : 'interrupted';
  }
  if (state.ending) state.stage = 'assembling';

  const until = state.ending || waitUntil === undefined ? undefined : Math.min(waitUntil, giveUpAt);
  const phase = state.ending ? 'assembling' : 'planning';
  return {
    state,
    next: until ? { kind: 'wait', until } : { kind: 'continue' },
    activity: { phase: until ? 'waiting' : phase, detail: state.outage?.message ?? detail, cycle: state.cycle },
    alerts: warningsOf(state),
    findings,
    tookHints: isInTime,
    document: gotAnswers ? document : undefined,
  };
}
