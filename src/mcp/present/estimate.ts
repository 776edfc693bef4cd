import type { Session } from '../../sessions/contract.ts';

const SOONEST_CHECK_SECONDS = 10;
const LATEST_CHECK_SECONDS = 300;

const toMinutes = (ms: number): number => Math.ceil(ms / 6000) / 10;

/** Half of the time that is left, as a session can run out of leads before it runs out of budget. */
export function nextCheckSeconds({ done, status, remainingMs = 0 }: Session): number {
  if (done || status === 'awaiting_input') return 0;
  return Math.min(LATEST_CHECK_SECONDS, Math.max(SOONEST_CHECK_SECONDS, Math.round(remainingMs / 2000)));
}

/** Times come from the session's own pace, so there are none until it has one. */
export function presentEstimate(session: Session) {
  const { workedMs, remainingMs, cost, budget } = session;
  const seconds = nextCheckSeconds(session);
  return {
    basis: remainingMs === undefined ? 'no_pace_yet' : 'session_pace',
    ...(remainingMs !== undefined && {
      estimated_total_minutes: toMinutes(workedMs + remainingMs),
      estimated_remaining_minutes: toMinutes(remainingMs),
    }),
    spend_ratio: Math.round((100 * cost) / budget) / 100,
    recommended_next_check_seconds: seconds,
    recommended_next_check_label: seconds ? `in ${seconds} s` : 'now',
  };
}
