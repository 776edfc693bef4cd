import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { WebhoundError } from '../../errors.ts';
import type { Models } from '../../models/contract.ts';
import type { Micros } from '../../money.ts';
import { checkCitations, type Findings } from '../../research/citations/check.ts';
import { type Subject, subjectOfClaims, subjectOfDraft } from '../../research/citations/subject.ts';
import { modelCaller } from '../../research/model-calls.ts';
import type { Database } from '../../store/store.ts';
import type { Reader } from '../../web/contract.ts';
import { sha256 } from '../hash.ts';
import { MAX_CHECKED_PAGES, MAX_CHECKED_STATEMENTS } from '../limits.ts';
import { createCheckLedger } from './ledger.ts';

const KEPT_MS = 30 * 60_000;
const KEPT_CHECKS = 200;

export type CheckRequest = { budget: Micros } & ({ draft: string } | { claims: Parameters<typeof subjectOfClaims>[0] });

export type Outcome = Findings & { model?: string; cost: Micros; billed: Micros };

export interface Check {
  id: string;
  ownerId: string;
  outcome: Promise<Outcome>;
}

/** A check runs apart from the call that began it, so that it can outlast a client's patience. */
export interface Citations {
  /** The same request, while it is under way, gives the same check. */
  start(ownerId: string, request: CheckRequest): Check;
  /** A check that is under way, or ended a short while ago. */
  find(ownerId: string, id: string): Check | undefined;
  close(): Promise<void>;
}

interface Parts {
  db: Database;
  reader: Reader;
  models(): Models | undefined;
  settings: { dailyCap: Micros };
}

export function createCitations({ db, reader, models, settings }: Parts): Citations {
  const running = new Map<string, Check>();
  const ended = new LRUCache<string, Check>({ max: KEPT_CHECKS, ttl: KEPT_MS, updateAgeOnGet: true });
  const closing = new AbortController();

  async function run(
    ownerId: string,
    subject: Subject,
    budget: Micros,
    model: Models['judge'] | undefined,
  ): Promise<Outcome> {
    // A signal of its own, as each page that is being read listens to it.
    const signal = AbortSignal.any([closing.signal]);
    const ledger = createCheckLedger(db, ownerId, budget, settings);
    const judge = model && { model, ask: modelCaller({ ledger, signal }) };
    const findings = await checkCitations(subject, { reader, judge, signal }).catch((error) => {
      if (!(error instanceof WebhoundError) || error.code !== 'MODEL_KEY_REFUSED') throw closing.signal.reason ?? error;
      const nextAction = 'Correct the key with `webhound config`, or give a budget of 0 to check in code alone.';
      throw new WebhoundError(error.code, error.message, { nextAction });
    });
    return { ...findings, ...ledger.totals, model: model?.id };
  }

  return {
    start(ownerId, request) {
      const key = sha256(JSON.stringify([ownerId, request]));
      const underWay = running.get(key);
      if (underWay) return underWay;
      const subject = 'draft' in request ? subjectOfDraft(request.draft) : subjectOfClaims(request.claims);
      refuseOver(MAX_CHECKED_STATEMENTS, subject.statements.length, 'cited statements');
      refuseOver(MAX_CHECKED_PAGES, subject.links.size, 'linked pages');
      const model = request.budget > 0 ? models()?.judge : undefined;
      const check = { id: randomUUID(), ownerId, outcome: run(ownerId, subject, request.budget, model) };
      const end = () => {
        running.delete(key);
        ended.set(check.id, check);
      };
      running.set(key, check);
      check.outcome.then(end, end);
      return check;
    },
    find(ownerId, id) {
      const check = ended.get(id) ?? [...running.values()].find((one) => one.id === id);
      return check?.ownerId === ownerId ? check : undefined;
    },
    async close() {
      const details = { status: 503, retryable: true, nextAction: 'Run the check again.' };
      closing.abort(new WebhoundError('CHECK_INTERRUPTED', 'The server stopped during the check.', details));
      await Promise.allSettled([...running.values()].map(({ outcome }) => outcome));
    },
  };
}

function refuseOver(limit: number, count: number, what: string): void {
  if (count <= limit) return;
  throw new WebhoundError('VALIDATION_ERROR', `There are ${count} ${what}, and one check takes ${limit}.`, {
    nextAction: 'Check it in parts.',
  });
}
