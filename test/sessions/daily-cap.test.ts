import { sql } from 'kysely';
import { afterAll, afterEach, beforeEach, expect, test } from 'vitest';
import { createSessions } from '../../src/sessions/sessions.ts';
import { openScratchStore } from '../support/database.ts';
import { eventually } from '../support/eventually.ts';
import { addUser, gate, pageCall, scriptedPipeline, settled, step } from './fixtures.ts';

const store = await openScratchStore();
const services = [];
beforeEach(() => sql`delete from daily_spend`.execute(store.db));
afterEach(() => Promise.all(services.splice(0).map((sessions) => sessions.close())));
afterAll(() => store.close());

const paid = (key, most) => ({ key, kind: 'model', phase: 'planning', worstCase: most, billedWorstCase: most });
const bill = (billed) => async () => ({ result: 'answer', cost: billed, billed, provider: 'model' });
const mustNotRun = () => expect.unreachable('the call was performed');
const outcome = (spending) => spending.catch((error) => error.code ?? error.message);

/** Gives a function that runs one session of a new user to its end, with `script` as its only step. */
async function withSettings(settings) {
  const scripts = [];
  const pipeline = scriptedPipeline(({ prompt }, _steering, { ledger }) =>
    scripts[prompt.split(' ')[1]](ledger).then(() => step()),
  );
  const sessions = await createSessions({ store, pipeline, web: {}, settings, onError: () => {} });
  services.push(sessions);
  return async (script) => {
    const prompt = `Script ${scripts.push(script) - 1}`;
    const owner = await addUser(store);
    const { session } = await sessions.start(owner, { prompt, budgetUsd: 5 });
    return sessions.wait(owner, session.id, { timeoutMs: 30_000 });
  };
}

async function outcomesOf(run, calls) {
  const outcomes = [];
  await run(async (ledger) => {
    for (const [call, perform] of calls) outcomes.push(await outcome(ledger.spend(call, perform)));
  });
  return outcomes;
}

test('sessions that spend at the same time share one cap, and fill it without passing it', async () => {
  const run = await withSettings({ dailyCap: 1_000_000 });
  const answered = gate();
  const tally = { performed: 0, refused: 0 };
  async function perform() {
    tally.performed++;
    await answered.opened;
    return bill(30_000)();
  }
  const spendOnce = async (ledger, key) => {
    if ((await outcome(ledger.spend(paid(key, 30_000), perform))) === 'DAILY_CAP_REACHED') tally.refused++;
  };
  const script = (ledger) => Promise.all([...'abcdefghij'].map((key) => spendOnce(ledger, key)));
  const running = Array.from({ length: 6 }, () => run(script));

  await eventually(() => expect(tally.performed + tally.refused).toBe(60));
  answered.open();
  const ended = await Promise.all(running);
  expect(tally).toEqual({ performed: 33, refused: 27 });
  expect(ended.reduce((sum, session) => sum + session.billed, 0)).toBe(990_000);
});

test('what a call did not use is given back, and one that failed counts in full', async () => {
  const run = await withSettings({ dailyCap: 100 });
  const outcomes = await outcomesOf(run, [
    [paid('a', 100), bill(10)],
    [paid('b', 50), () => Promise.reject(new Error('cut off'))],
    [paid('c', 41), mustNotRun],
    [paid('d', 40), bill(40)],
  ]);
  expect(outcomes).toEqual(['answer', 'cut off', 'DAILY_CAP_REACHED', 'answer']);
});

test('at the cap, free calls and answers that were paid for still come', async () => {
  const run = await withSettings({ dailyCap: 100 });
  const outcomes = await outcomesOf(run, [
    [paid('a', 100), bill(100)],
    [paid('a', 100), mustNotRun],
    [pageCall('page'), async () => settled('text')],
  ]);
  expect(outcomes).toEqual(['answer', 'answer', 'text']);
});

test('a call that bills although it was declared free is an error, and counts', async () => {
  const run = await withSettings({ dailyCap: 4000 });
  const outcomes = await outcomesOf(run, [
    [pageCall('a'), bill(4000)],
    [paid('b', 1), mustNotRun],
  ]);
  expect(outcomes).toEqual([expect.stringContaining('worst case'), 'DAILY_CAP_REACHED']);
});

test('a higher cap or a new day lets calls through again, and deleting sessions does not', async () => {
  const settings = { dailyCap: 100 };
  const run = await withSettings(settings);
  const spend = async () => (await outcomesOf(run, [[paid('a', 100), bill(100)]]))[0];
  expect(await spend()).toBe('answer');
  await store.db.deleteFrom('sessions').execute();
  expect(await spend()).toBe('DAILY_CAP_REACHED');
  settings.dailyCap = 200;
  expect([await spend(), await spend()]).toEqual(['answer', 'DAILY_CAP_REACHED']);
  await sql`update daily_spend set day = day - 1`.execute(store.db);
  expect(await spend()).toBe('answer');
});

test('a session with no fallback fails at once, and says when the cap resets', async () => {
  const run = await withSettings({ dailyCap: 0 });
  const tomorrow = () => new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  const before = tomorrow();
  const session = await run((ledger) => ledger.spend(paid('a', 1), mustNotRun));
  expect(session).toMatchObject({ status: 'failed', cost: 0, alerts: [{ code: 'daily_cap_reached' }] });
  expect(session.alerts[0].message).toMatch(new RegExp(`\\$0\\.00.*(${before}|${tomorrow()}) at 00:00 UTC`));
});
