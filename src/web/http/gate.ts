import { FetchFailure } from './failure.ts';

export interface Limits {
  concurrency: number;
  /** The least time from this request's start to the next one's. */
  intervalMs: number;
  /** At most so many requests in any window of this length. */
  allowance?: { requests: number; perMs: number };
}

export interface Turn {
  limits: Limits;
  /** From 1. Later attempts go first, so that no request is unlucky every time. */
  attempt: number;
  signal?: AbortSignal;
}

/** Decides when each host or service may be asked, for all callers together. `key` is its name, as users see it. */
export interface Gate {
  /** Runs the task in its turn. Throws a `throttled` FetchFailure, with `retryAt`, when that is far off. */
  run<Result>(key: string, turn: Turn, task: () => Promise<Result>): Promise<Result>;
  /** Starts nothing before `until`, and goes more slowly for a while after. */
  pause(key: string, until: number): Promise<void>;
}

export const queueIsFull = (key: string, retryAt: number): FetchFailure =>
  new FetchFailure('throttled', `${key} is asked slowly, and its queue is full.`, { retryAt });

export function heldBack(key: string, retryAt: number, isPaused: boolean): FetchFailure {
  const why = isPaused ? 'asked for a pause' : 'has had its allowance of requests for now';
  return new FetchFailure('throttled', `${key} ${why}.`, { retryAt });
}

export const neverArrived = (error: unknown): error is FetchFailure =>
  error instanceof FetchFailure && ['offline', 'refused'].includes(error.reason);

const MAX_LANES = 2000;
const MAX_QUEUE_MS = 60_000;
/** Each pause doubles the gap between requests, and each request shrinks it, so it settles near the host's limit. */
const SLOWDOWN = { firstMs: 100, mostMs: 5000, decay: 0.9 };

interface Waiter extends Turn {
  admit(): void;
  refuse(error: unknown): void;
}

/** The queue of one host. */
class Lane {
  readonly #key: string;
  readonly #shortWaitMs: number;
  #waiting: Waiter[] = [];
  #running = 0;
  #nextStartAt = 0;
  #pausedUntil = 0;
  #slowdownMs = 0;
  /** When each request that counts against the allowance stops counting. */
  #spentUntil: number[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(key: string, shortWaitMs: number) {
    this.#key = key;
    this.#shortWaitMs = shortWaitMs;
  }

  /** From when on nothing is lost by forgetting this lane. */
  get neededUntil(): number {
    if (this.#running > 0 || this.#waiting.length > 0) return Number.POSITIVE_INFINITY;
    return Math.max(this.#nextStartAt, this.#pausedUntil, this.#spentUntil.at(-1) ?? 0);
  }

  async enter(turn: Turn): Promise<void> {
    turn.signal?.throwIfAborted();
    const now = Date.now();
    const startAt = Math.max(now, this.#nextStartAt) + this.#waiting.length * turn.limits.intervalMs;
    if (startAt - now > MAX_QUEUE_MS) throw queueIsFull(this.#key, startAt);

    const advance = () => this.#advance();
    turn.signal?.addEventListener('abort', advance);
    await new Promise<void>((admit, refuse) => {
      this.#waiting.push({ ...turn, admit, refuse });
      this.#waiting.sort((a, b) => b.attempt - a.attempt);
      this.#advance();
    }).finally(() => turn.signal?.removeEventListener('abort', advance));
  }

  leave(): void {
    this.#running -= 1;
    this.#advance();
  }

  /** A request that never arrived costs no allowance, and those behind it need not wait to learn the same. */
  missed(failure: FetchFailure): void {
    this.#spentUntil.pop();
    this.#nextStartAt = 0;
    for (const waiter of this.#waiting.splice(0)) waiter.refuse(failure);
  }

  pause(until: number): void {
    // Requests that were in flight together are one offence.
    if (this.#pausedUntil <= Date.now())
      this.#slowdownMs = Math.min(Math.max(this.#slowdownMs * 2, SLOWDOWN.firstMs), SLOWDOWN.mostMs);
    this.#pausedUntil = Math.max(this.#pausedUntil, until);
    this.#advance();
  }

  #advance(): void {
    clearTimeout(this.#timer);
    const now = Date.now();
    this.#spentUntil = this.#spentUntil.filter((until) => until > now);
    this.#waiting = this.#waiting.filter((waiter) => {
      const refusal = waiter.signal?.aborted ? waiter.signal.reason : this.#refusal(waiter.limits, now);
      if (refusal !== undefined) waiter.refuse(refusal);
      return refusal === undefined;
    });

    const [next] = this.#waiting;
    if (!next || this.#running >= next.limits.concurrency) return;
    const waitMs = Math.max(this.#nextStartAt, this.#pausedUntil, this.#allowedAt(next.limits)) - now;
    if (waitMs > 0) {
      this.#timer = setTimeout(() => this.#advance(), waitMs);
      return;
    }
    this.#start(next, now);
    this.#advance();
  }

  #start({ limits, admit }: Waiter, now: number): void {
    this.#waiting.shift();
    this.#running += 1;
    this.#nextStartAt = now + Math.max(limits.intervalMs, this.#slowdownMs);
    this.#slowdownMs = Math.floor(this.#slowdownMs * SLOWDOWN.decay);
    if (limits.allowance) this.#spentUntil.push(now + limits.allowance.perMs);
    admit();
  }

  #allowedAt({ allowance }: Limits): number {
    return (allowance && this.#spentUntil.at(-allowance.requests)) ?? 0;
  }

  #refusal(limits: Limits, now: number): FetchFailure | undefined {
    const retryAt = Math.max(this.#pausedUntil, this.#allowedAt(limits));
    if (retryAt - now <= this.#shortWaitMs) return undefined;
    return heldBack(this.#key, retryAt, retryAt === this.#pausedUntil);
  }
}

/** A gate for one process. */
export function createLocalGate(shortWaitMs: number): Gate {
  const lanes = new Map<string, Lane>();

  function laneOf(key: string): Lane {
    const known = lanes.get(key);
    if (known) return known;
    if (lanes.size >= MAX_LANES) forgetHalf();
    const lane = new Lane(key, shortWaitMs);
    lanes.set(key, lane);
    return lane;
  }

  function forgetHalf(): void {
    const idle = [...lanes].filter(([, lane]) => Number.isFinite(lane.neededUntil));
    idle.sort(([, a], [, b]) => a.neededUntil - b.neededUntil);
    for (const [key] of idle.slice(0, MAX_LANES / 2)) lanes.delete(key);
  }

  return {
    async run(key, turn, task) {
      const lane = laneOf(key);
      await lane.enter(turn);
      try {
        return await task();
      } catch (error) {
        if (neverArrived(error)) lane.missed(error);
        throw error;
      } finally {
        lane.leave();
      }
    },
    pause: async (key, until) => laneOf(key).pause(until),
  };
}
