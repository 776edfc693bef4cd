import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { claimFreeRun, reserveCredits } from '../accounts/credits/reserve.ts';
import { WebhoundError } from '../errors.ts';
import type { Steering } from '../research/results.ts';
import type { Queue } from '../store/queue.ts';
import type { Database } from '../store/store.ts';
import type { ResumeRequest, StartRequest } from './contract.ts';
import { sha256 } from './hash.ts';
import { checkBudget, checkStart, findSnapshotIds } from './requests.ts';
import { ownSession, sessionNotFound } from './status.ts';
import { endFor, leaveStep, type StepJob } from './transitions.ts';

interface Backing {
  db: Database;
  queue: Queue<StepJob>;
}

export async function startSession(
  { db, queue }: Backing,
  ownerId: string,
  request: StartRequest,
  startedFree?: boolean,
) {
  const order = checkStart(request);
  const snapshotIds = await findSnapshotIds(db, ownerId, order);
  const requestHash = sha256(JSON.stringify(order));
  const key = request.idempotencyKey ? sha256(request.idempotencyKey) : null;

  return db.transaction().execute(async (trx) => {
    // Starts that could be twins take turns, so that the second sees the first.
    await sql`select pg_advisory_xact_lock(hashtextextended(${ownerId + (key ?? requestHash)}, 0))`.execute(trx);
    const twin = await findTwin(trx, ownerId, key, requestHash);
    if (twin) return { id: twin, deduplicated: true };

    const id = randomUUID();
    await trx
      .insertInto('sessions')
      .values({
        id,
        owner_id: ownerId,
        kind: order.brief.table ? 'dataset' : 'report',
        brief: JSON.stringify({ ...order.brief, startedFree }),
        idempotency_key: key,
        request_hash: requestHash,
        status: 'researching',
        budget: order.budget,
        max_minutes: order.maxMinutes,
        deadline: deadlineIn(order.maxMinutes ?? null),
        phase: 'planning',
        detail: 'Starting',
      })
      .execute();
    if (request.useFreeRun) await claimFreeRun(trx, ownerId, id, order.budget);
    await reserveCredits(trx, ownerId, id);
    await steer(trx, ownerId, id, { urls: order.urls, snapshotIds });
    await queue.send(trx, { sessionId: id, step: 0 });
    return { id, deduplicated: false };
  });
}

async function findTwin(db: Database, ownerId: string, key: string | null, requestHash: string) {
  const sessions = db.selectFrom('sessions').select(['id', 'request_hash']).where('owner_id', '=', ownerId);
  const twins = key
    ? sessions.where('idempotency_key', '=', key)
    : sessions
        .where('request_hash', '=', requestHash)
        .where('status', '=', 'researching')
        .where('created_at', '>', sql<Date>`now() - interval '60 seconds'`);
  const twin = await twins.executeTakeFirst();
  if (!twin || twin.request_hash === requestHash) return twin?.id;
  throw new WebhoundError('CONFLICT', `That idempotency key started session ${twin.id}, with other arguments.`, {
    status: 409,
    nextAction: 'Use a new key for a new request.',
  });
}

/** Gives the step that the session moved to, unless it was not at work. */
export async function stopSession(db: Database, ownerId: string, id: string): Promise<number | undefined> {
  const stopped = await db
    .updateTable('sessions')
    .set({ ...leaveStep(), ...endFor('user_stopped'), detail: 'Stopped' })
    .where('id', '=', id)
    .where('owner_id', '=', ownerId)
    .where('status', '=', 'researching')
    .returning('step')
    .executeTakeFirst();
  return stopped?.step;
}

export async function resumeSession({ db, queue }: Backing, ownerId: string, id: string, request: ResumeRequest) {
  const added = checkBudget('added budget', request.additionalBudgetUsd ?? 0, 0);
  const snapshotIds = await findSnapshotIds(db, ownerId, request);
  const steering = { guidance: request.guidance?.trim() || undefined, urls: [], snapshotIds };

  await db.transaction().execute(async (trx) => {
    const session = await ownSession(trx, ownerId, id)
      .select(['status', 'step', 'budget', 'max_minutes'])
      .forNoKeyUpdate()
      .executeTakeFirstOrThrow(() => sessionNotFound(id));
    if (session.status === 'researching') {
      if (added === 0 && isEmpty(steering)) return;
      // This also keeps a resume that is sent twice from adding its budget twice.
      throw new WebhoundError('CONFLICT', 'The session is still at work, so nothing was added to it.', {
        status: 409,
        nextAction: 'Wait for it to end, or stop it, and then resume it.',
      });
    }
    await trx
      .updateTable('sessions')
      .set({
        ...leaveStep(),
        status: 'researching',
        completion_reason: null,
        ended_at: null,
        alerts: '[]',
        tries: 0,
        budget: session.budget + added,
        deadline: deadlineIn(session.max_minutes),
        phase: 'planning',
        detail: 'Resuming',
      })
      .where('id', '=', id)
      .execute();
    await reserveCredits(trx, ownerId, id);
    await steer(trx, ownerId, id, steering);
    await queue.send(trx, { sessionId: id, step: session.step + 1 });
  });
}

async function steer(db: Database, ownerId: string, id: string, steering: Steering): Promise<void> {
  if (isEmpty(steering)) return;
  await db
    .insertInto('steering')
    .values({ session_id: id, owner_id: ownerId, content: JSON.stringify(steering) })
    .execute();
}

const isEmpty = ({ guidance, urls, snapshotIds }: Steering) => !guidance && urls.length + snapshotIds.length === 0;

const deadlineIn = (minutes: number | null) => (minutes === null ? null : new Date(Date.now() + minutes * 60_000));
