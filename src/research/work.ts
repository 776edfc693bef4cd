import type { Depth } from './depth.ts';
import type { Gathered } from './gather.ts';
import type { Steering, Step } from './results.ts';
import type { Lead, ResearchState } from './state.ts';

/** What a cycle left to show. Without news for some cycles, research ends. */
export interface Outcome extends Pick<Step<ResearchState>, 'findings' | 'document'> {
  hasNews: boolean;
  detail: string;
}

/** What differs between a report and a dataset within one step. The loop around it is the same. */
export interface Work {
  /** `hasPlan`: the caller sent a plan with it. */
  takePrompt(hasPlan: boolean): Promise<void>;
  takeSteering(steering: Steering): Promise<void>;
  /** Has a note's words searched for. They add nothing to the outline. */
  takeQuery(query: string): void;
  /** What to search and read next, best first, and how much of it one cycle may take. */
  propose(isHeldUp: boolean): Promise<{ leads: Lead[]; depth: Depth }>;
  takeGathered(gathered: Gathered): Promise<void>;
  /** Turns what was read into evidence. */
  verify(): Promise<void>;
  outcome(gathered: Gathered): Outcome;
  assemble(): Promise<Step<ResearchState>>;
}
