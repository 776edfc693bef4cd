import { sql } from 'kysely';
import type { Tables } from '../store/tables/tables.ts';
import type { CompletionReason } from './contract.ts';

/** A job is one step of one session. It does nothing unless `step` is the session's. */
export interface StepJob {
  sessionId: string;
  step: number;
}

/** Part of every change of course: the job that is queued becomes stale, and the worker in a step is fenced out. */
export const leaveStep = () => ({
  step: sql<number>`step + 1`,
  fence: sql<number>`fence + 1`,
  worked_ms: sql<number>`worked_ms + greatest(0, ceil(extract(epoch from now() - step_started_at) * 1000))`,
  step_started_at: null,
  waiting_until: null,
  updated_at: new Date(),
});

const STATUS_FOR: Record<CompletionReason, Tables['sessions']['status']> = {
  budget_complete: 'completed',
  natural_complete: 'completed',
  credit_exhausted: 'completed',
  awaiting_input: 'awaiting_input',
  user_stopped: 'stopped',
  failed: 'failed',
};

/** A session that awaits input has not ended, but it has no job either. */
export const endFor = (reason: CompletionReason) => ({
  status: STATUS_FOR[reason],
  completion_reason: reason,
  ...(reason === 'awaiting_input' ? { held_at: new Date() } : { ended_at: new Date() }),
});
