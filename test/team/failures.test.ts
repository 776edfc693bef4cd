import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { startPostgres } from '../support/postgres.ts';
import { expectFullReport, prompt, SLOW_PATH, startLighthouseWeb } from './lighthouse.ts';
import { createTeam, readiness } from './team.ts';

const budget = 0.2;

/** A server, and a worker that is in the middle of a step, with every call paid for but one. */
async function startMidStep(settings = {}) {
  const web = await startLighthouseWeb();
  const team = await createTeam({ ...web.env, ...settings });
  const held = web.hold();
  onTestFinished(async () => {
    held.release();
    await team.close().then(web.close);
  });
  const [server, worker] = await Promise.all([team.server(), team.worker()]);
  const owner = await team.connect((await server.post('/keys')).key);
  const { session_id } = await owner.call('start_report', { prompt, budget });
  await held.asked;
  const calls = () => team.query('select key_hash, kind, state, cost::int from calls order by id');
  await eventually(async () => {
    const states = (await calls()).filter(({ kind }) => kind === 'page').map(({ state }) => state);
    expect(states.sort()).toEqual(['reserved', 'settled', 'settled']);
  });

  async function expectNothingRepeated(slowPageReads) {
    const { cost } = await expectFullReport(owner, session_id);
    expect(web.queries).toEqual([...new Set(web.queries)]);
    expect(['/karsova-lighthouse', '/karsova-keepers', SLOW_PATH].map(web.timesAsked)).toEqual([1, 1, slowPageReads]);
    expect(await team.query("select id from documents where kind = 'output'")).toHaveLength(1);
    expect((await calls()).reduce((sum, call) => sum + call.cost, 0) / 1e6).toBe(cost);
    expect(cost).toBeLessThanOrEqual(budget);
  }
  return { web, team, server, worker, owner, session_id, held, calls, expectNothingRepeated };
}

test("a killed worker's session is taken over in under 15 seconds", async () => {
  const { team, worker, held, expectNothingRepeated } = await startMidStep();
  await team.worker();
  const [{ killed }] = await team.query('select now() as killed');
  worker.child.kill('SIGKILL');

  const began = await eventually(async () => {
    const [{ step_started_at }] = await team.query('select step_started_at from sessions where tries = 2');
    return step_started_at;
  });
  console.log(`Taken over after ${began - killed} ms`);
  expect(began - killed).toBeLessThan(15_000);
  held.release();
  await expectNothingRepeated(2);
});

test('a frozen worker that wakes after a takeover changes no result and spends nothing more', async () => {
  const { web, team, worker, held, calls, expectNothingRepeated } = await startMidStep();
  worker.child.kill('SIGSTOP');
  held.release();
  await team.worker();
  await expectNothingRepeated(2);
  const stored = async () => ({
    session: await team.query('select status, step, fence, spent, detail, ended_at from sessions'),
    state: await team.query('select * from session_states'),
    documents: await team.query('select * from documents order by id'),
    calls: (await calls()).length,
    requests: web.requests.length,
  });
  const before = await stored();

  worker.child.kill('SIGCONT');
  await eventually(() => expect(worker.log()).toContainEqual(expect.objectContaining({ outcome: 'interrupted' })));
  expect(await stored()).toEqual(before);
  expect(await readiness(worker)).toBe(200);
});

test('a crash of Postgres ends no process, and a page that arrives meanwhile is not read again', async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.close);
  const DATABASE_URL = await postgres.createDatabase();
  const { team, held, expectNothingRepeated } = await startMidStep({ DATABASE_URL });

  await postgres.stop();
  held.release();
  expect(await Promise.all(team.members.map(readiness))).toEqual([503, 503]);
  await postgres.start();

  await expectNothingRepeated(1);
  expect(await Promise.all(team.members.map(readiness))).toEqual([200, 200]);
});

test('on SIGTERM a worker finishes its step and takes no other, and a server answers its waits', async () => {
  const { team, server, worker, owner, session_id, held, expectNothingRepeated } = await startMidStep();
  worker.child.kill('SIGTERM');
  await eventually(async () => expect(await readiness(worker)).toBe(503));
  held.release();
  expect(await worker.ended).toMatchObject({ code: 0 });
  expect(worker.log().at(-1)).toMatchObject({ msg: 'A step ended', outcome: 'stored' });
  expect(await team.query('select status, tries from sessions')).toEqual([{ status: 'researching', tries: 0 }]);

  const second = await team.server();
  const direct = await team.connect(second.cli.server().token, second.origin);
  const waiting = direct.call('wait', { session_id, max_wait_seconds: 110 });
  await eventually(() => expect(second.stderr).toContain('webhound_wait'));
  second.child.kill('SIGTERM');
  expect(await waiting).toMatchObject({ ok: true, still_running: true });
  expect((await second.ended).code, second.stderr).toBe(0);

  team.forget(second);
  await team.worker();
  await expectNothingRepeated(1);
  expect([await readiness(server), (await owner.call('health')).ok]).toEqual([200, true]);
});
