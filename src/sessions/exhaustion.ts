import { HOLDS_CREDITS, readBalance, UNSPENT } from '../accounts/credits/balance.ts';
import { GET_CREDITS } from '../accounts/credits/reserve.ts';
import type { Alert } from '../research/results.ts';
import type { Database } from '../store/store.ts';
import { endFor, leaveStep, type StepJob } from './transitions.ts';

const EXHAUSTED: Alert = {
  severity: 'error',
  code: 'credit_exhausted',
  message: "The account's cap was lowered, and no longer covers this session's budget.",
  nextAction: `${GET_CREDITS} Then resume the session: its work is kept.`,
};

/** Ends sessions, newest first, until the owner's credits cover the rest. Gives the steps that they moved to. */
export async function endUncovered(db: Database, ownerId: string): Promise<StepJob[]> {
  const holders = await db
    .selectFrom('sessions')
    .select('id')
    .where('owner_id', '=', ownerId)
    .where(HOLDS_CREDITS)
    .where(UNSPENT, '>', 0)
    .orderBy('created_at', 'desc')
    .execute();
  const ended: StepJob[] = [];
  for (const { id } of holders) {
    if ((await readBalance(db, ownerId)).available >= 0) break;
    const moved = await db
      .updateTable('sessions')
      .set({
        ...leaveStep(),
        ...endFor('credit_exhausted'),
        detail: 'Out of credits',
        alerts: JSON.stringify([EXHAUSTED]),
      })
      .where('id', '=', id)
      .where(HOLDS_CREDITS)
      .returning(['id as sessionId', 'step'])
      .execute();
    ended.push(...moved);
  }
  return ended;
}
