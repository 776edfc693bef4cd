import { randomUUID } from 'node:crypto';
import { setImmediate as nextTick } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Store } from '../../src/store/store.ts';
import { openScratchStore } from '../support/database.ts';
import { documentOf, gate, openUnworkedSession, pageCall, settled } from './fixtures.ts';

let store: Store;
beforeAll(async () => {
  store = await openScratchStore();
});
afterAll(() => store.close());

const openSession = (budgetUsd = 0.05) => openUnworkedSession(store, budgetUsd);

const mustNotRun = () => expect.unreachable('the call was performed');

/** Begins a call, and gives the means to end it. */
async function hang(ledger, call) {
  const [begun, end] = [gate(), gate()];
  const result = ledger.spend(call, () => {
    begun.open();
    return end.opened;
  });
  await begun.opened;
  return { result, finish: end.open };
}

test('the worst case is held during a call, and the rest is freed after it', async () => {
  const { newWorker, usage } = await openSession();
  const { ledger } = await newWorker();
  const call = await hang(ledger, pageCall('a', 40_000));
  expect(await ledger.balance()).toEqual({ budget: 50_000, spent: 40_000 });
  expect(await usage()).toMatchObject({ reserved: 40_000, uncertain: 0 });
  expect(await ledger.spend(pageCall('b', 10_001), mustNotRun)).toBeUndefined();

  call.finish(settled('first', 1000));
  expect(await call.result).toBe('first');
  expect(await ledger.spend(pageCall('b', 49_000), async () => settled('second', 49_000))).toBe('second');
  expect(await usage()).toMatchObject({ calls: 2, cost: 50_000, reserved: 0 });
});

test('a settled key is answered for nothing, in a later step and with no budget left', async () => {
  const { newWorker, usage } = await openSession();
  const call = pageCall(`page:${randomUUID().repeat(200)}\0`, 50_000);
  const result = { text: 'a\0b \ud800 "quoted" \\u0000', list: [null] };
  await (await newWorker()).ledger.spend(call, async () => settled(result, 50_000));
  expect(await (await newWorker()).ledger.spend(call, mustNotRun)).toEqual(result);
  expect(await usage()).toMatchObject({ calls: 1, cost: 50_000 });
});

test('the same key asked twice at once is performed once', async () => {
  const { ledger } = await (await openSession()).newWorker();
  const both = [ledger.spend(pageCall('a'), async () => settled(1)), ledger.spend(pageCall('a'), mustNotRun)];
  expect(await Promise.all(both)).toEqual([1, 1]);
});

test('an unfinished call counts, and may run again', async () => {
  const { ledger } = await (await openSession()).newWorker();
  expect(await ledger.spend(pageCall('a'), async () => ({ ...settled('down', 10), unfinished: true }))).toBe('down');
  expect(await ledger.spend(pageCall('a'), async () => settled('up'))).toBe('up');
  expect((await ledger.balance()).spent).toBe(4010);
});

test('a call that throws stays counted as uncertain, and may run again', async () => {
  const { newWorker, usage } = await openSession();
  const { ledger } = await newWorker();
  await expect(ledger.spend(pageCall('a'), () => Promise.reject(new Error('cut off')))).rejects.toThrow('cut off');
  expect(await ledger.spend(pageCall('a'), async () => settled('ok'))).toBe('ok');
  expect(await usage()).toMatchObject({ cost: 8000, uncertain: 4000, billed: 0 });
});

test('a call that is aborted before it is performed costs nothing', async () => {
  const { ledger, controller } = await (await openSession()).newWorker();
  const call = ledger.spend(pageCall('a'), mustNotRun);
  controller.abort();
  await expect(call).rejects.toMatchObject({ name: 'AbortError' });
  expect((await ledger.balance()).spent).toBe(0);
});

test("a replaced worker's reservation is uncertain until it settles, and it can begin no more", async () => {
  const { newWorker, usage } = await openSession();
  const frozen = await newWorker();
  const call = await hang(frozen.ledger, pageCall('a'));
  const successor = await newWorker();
  expect(await usage()).toMatchObject({ cost: 4000, uncertain: 4000, reserved: 0 });
  await successor.ledger.spend(pageCall('a'), async () => settled('again'));

  call.finish(settled('late', 3000));
  await call.result;
  expect(await usage()).toMatchObject({ cost: 7000, uncertain: 0 });
  await expect(frozen.ledger.spend(pageCall('b'), mustNotRun)).rejects.toMatchObject({ name: 'AbortError' });
  expect(frozen.signal.aborted).toBe(true);
});

test('a cost above the worst case is an error, and neither passes the budget nor is paid twice', async () => {
  const { ledger } = await (await openSession()).newWorker();
  await expect(ledger.spend(pageCall('a'), async () => settled('dear', 60_000))).rejects.toThrow('worst case');
  expect(await ledger.spend(pageCall('a'), mustNotRun)).toBe('dear');
  await expect(ledger.spend(pageCall('b', -1), mustNotRun)).rejects.toThrow('worst case');
  expect((await ledger.balance()).spent).toBe(4000);
});

test('a snapshot is stored with the result that names it, and only its owner can load it', async () => {
  const { newWorker } = await openSession();
  const { ledger, snapshots } = await newWorker();
  const saved = await snapshots.savePage('https://example.com/', documentOf('Nul \0 and 中文.'));
  await ledger.spend(pageCall('a'), async () => settled(saved.id));
  expect(await (await newWorker()).snapshots.load(saved.id)).toEqual(saved);
  const stranger = await (await openSession()).newWorker();
  await expect(stranger.snapshots.load(saved.id)).rejects.toMatchObject({ code: 'SOURCE_NOT_FOUND' });
});

const anyCall = fc.record({
  key: fc.integer({ min: 0, max: 25 }).map(String),
  kind: fc.constantFrom('search', 'page', 'model'),
  phase: fc.constantFrom('searching', 'reading'),
  provider: fc.constantFrom('free', 'paid'),
  worstCase: fc.integer({ min: 0, max: 30_000 }),
  percentUsed: fc.integer({ min: 0, max: 100 }),
  ticks: fc.integer({ min: 0, max: 5 }),
  ending: fc.constantFrom('settles', 'settles', 'settles', 'unfinished', 'throws', 'crashes'),
});

test('whatever the calls, failures and crashes, the bill stays within the budget and the books add up', async () => {
  const anyLives = fc.array(fc.array(anyCall, { minLength: 1, maxLength: 20, size: 'max' }), { maxLength: 4 });
  const property = fc.asyncProperty(fc.integer({ min: 5, max: 30 }), anyLives, async (cents, lives) => {
    const { newWorker, workerFor, usage, status } = await openSession(cents / 100);
    const books = { charged: 0, known: 0, billed: 0, uncertain: 0 };
    const finished = new Set();

    for (const calls of lives) {
      const finishedEarlier = new Set(finished);
      const first = await newWorker();
      // Two ledgers that share nothing but the database, each with its own keys.
      const ledgers = [first.ledger, workerFor(first.turn).ledger];
      const attempt = ({ percentUsed, ticks, ending, provider, ...call }, crash) =>
        ledgers[call.key % 2].spend(
          { ...call, billedWorstCase: provider === 'paid' ? call.worstCase : 0 },
          async () => {
            if (finishedEarlier.has(call.key)) books.charged = Number.POSITIVE_INFINITY;
            const cost = Math.floor((call.worstCase * percentUsed) / 100);
            books.charged += cost;
            for (let tick = 0; tick < ticks; tick++) await nextTick();
            if (ending === 'throws' || ending === 'crashes') books.uncertain += call.worstCase;
            if (ending === 'throws') throw new Error('failed');
            if (ending === 'crashes') return new Promise(crash);
            const billed = provider === 'paid' ? cost : 0;
            books.known += cost;
            books.billed += billed;
            if (ending === 'settles') finished.add(call.key);
            return { result: call.key, cost, billed, provider, unfinished: ending === 'unfinished' };
          },
        );
      const distinct = [...new Map(calls.map((call) => [call.key, call])).values()];
      await Promise.all(distinct.map((call) => new Promise((over) => attempt(call, over).then(over, over))));
    }

    await newWorker();
    const { budget, cost, billed } = await status();
    expect(books.charged).toBeLessThanOrEqual(cost);
    expect(cost).toBeLessThanOrEqual(budget);
    expect({ cost, billed }).toEqual({ cost: books.known + books.uncertain, billed: books.billed });
    const { lines, ...total } = await usage();
    expect(total).toMatchObject({ cost, billed, uncertain: books.uncertain, reserved: 0 });
    expect(lines.reduce((sum, line) => sum + line.cost, 0)).toBe(cost);
    expect(lines.filter((line) => line.provider !== 'paid' && line.billed > 0)).toEqual([]);
  });
  await fc.assert(property, { seed: 20261225, numRuns: 60 });
});
