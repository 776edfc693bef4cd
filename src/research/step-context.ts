import { depthFor } from './depth.ts';
import type { StepContext } from './engine.ts';
import type { Ports, Snapshot, Snapshots } from './ports.ts';
import type { ResearchState } from './state.ts';

const MOST_REJECTIONS = 500;

/** A step looks at a source several times. It is loaded once, and forgotten when the step ends. */
function remembering(snapshots: Snapshots): Snapshots {
  const seen = new Map<string, Snapshot>();
  const remember = (snapshot: Snapshot) => {
    seen.set(snapshot.id, snapshot);
    return snapshot;
  };
  return {
    savePage: async (url, document) => remember(await snapshots.savePage(url, document)),
    load: async (id) => seen.get(id) ?? remember(await snapshots.load(id)),
  };
}

export async function openStepContext(state: ResearchState, ports: Ports): Promise<StepContext> {
  const { budget } = await ports.ledger.balance();
  state.largestBudget = Math.max(budget, state.largestBudget ?? 0);
  return {
    state,
    budget,
    depth: depthFor(state.largestBudget),
    ports: { ...ports, snapshots: remembering(ports.snapshots) },
    notebook: state.notebook,
    notice(topic, text) {
      state.notices[topic] = text;
    },
    reject(statement, reason) {
      if (state.rejections.length < MOST_REJECTIONS) state.rejections.push({ statement, reason });
    },
  };
}
