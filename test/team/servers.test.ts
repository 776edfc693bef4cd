import { afterAll, expect, onTestFinished, test } from 'vitest';
import { MIGRATION_NAMES } from '../../src/store/migrate.ts';
import { eventually } from '../support/eventually.ts';
import { approve, registerClient } from '../support/oauth.ts';
import { createDatabase } from '../support/postgres.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/sites.ts';
import { signIn } from '../ui/visitor.ts';
import { expectFullReport, pages, prompt, startLighthouseWeb } from './lighthouse.ts';
import { createTeam } from './team.ts';

const METRICS_TOKEN = 'a-token-for-prometheus';
const WRONG_KEY = 'sk-a-key-that-is-refused';
const web = await startLighthouseWeb();
const provider = await startProvider({ reply: () => '{}' });
const team = await createTeam({
  ...web.env,
  DATABASE_URL: await createDatabase(process.env.TEST_DATABASE_URL, { empty: true }),
  WEBHOUND_METRICS_TOKEN: METRICS_TOKEN,
  WEBHOUND_OPENAI_URL: provider.env.WEBHOUND_OPENAI_URL,
});
const starts = [team.server(), team.server(), team.worker({ WEBHOUND_SLOTS: '1' })];
const [first, second, worker] = await Promise.all(starts).catch(async (error) => {
  await team.close();
  throw error;
});
const { key } = await first.post('/keys');
const owner = await team.connect(key);
const secrets = [METRICS_TOKEN, WRONG_KEY, team.databaseUrl, key, first.cli.server().token];
afterAll(() => Promise.all([team.close(), web.close(), provider.close()]));

const start = async (user, idempotency_key) =>
  (await user.call('start_report', { prompt, budget: 0.2, idempotency_key })).session_id;
const throughEach = (url) => [first, second].map(({ origin }) => url.replace(team.url, origin));

function hold() {
  const held = web.hold();
  onTestFinished(held.release);
  return held;
}

test('three processes that start at once on an empty database migrate it once, with no error', async () => {
  expect(await team.query('select name from kysely_migration')).toHaveLength(MIGRATION_NAMES.length);
  expect(await team.query('select id from users')).toHaveLength(1);
  expect(team.members.flatMap(({ log }) => log()).filter(({ err }) => err)).toEqual([]);
});

test('an editor signs in, and refreshes its token, with each request going to another server', async () => {
  const client = await registerClient(team.url);
  const { code } = await first.post('/sign-in');
  const tokens = await client.exchange(await approve(client.authorizeUrl(), code));
  const { access_token } = await client.refresh(tokens.refresh_token);
  secrets.push(code, access_token, tokens.refresh_token);
  for (const { origin } of [first, second])
    expect(await (await team.connect(access_token, origin)).call('list_sessions')).toMatchObject({ ok: true });
});

test("a worker's progress is seen, its session waited for, and signed links served by either server", async () => {
  const held = hold();
  const session_id = await start(owner, 'followed');
  await eventually(async () =>
    expect(await owner.call('watch', { session_id })).toMatchObject({ done: false, activity: { phase: 'reading' } }),
  );
  held.release();
  await expectFullReport(owner, session_id);

  const { download_url } = await owner.call('export_session', { session_id });
  for (const url of throughEach(download_url)) expect(await (await fetch(url)).text()).toContain('Ilma Torvane');

  const { upload_url } = await owner.call('upload_file');
  const put = async (url) => (await fetch(`${url}notes.txt`, { method: 'PUT', body: pages[0].text })).ok;
  const [one, other] = throughEach(upload_url);
  expect([await put(one), await put(other)]).toEqual([true, false]);
  secrets.push(new URL(download_url).pathname, new URL(upload_url).pathname);
});

test("stopping and steering break off a worker's step in the middle of a page", async () => {
  const steered = hold();
  const session_id = await start(owner, 'stopped');
  await steered.asked;
  const stopped = hold();
  await owner.call('send_message', {
    session_id,
    message: 'Who designed the Karsova lighthouse?',
    reason: 'user_guidance',
  });
  await steered.dropped;

  await stopped.asked;
  expect(await owner.call('stop', { session_id, user_requested_stop: true })).toMatchObject({ ok: true });
  await stopped.dropped;
});

test('a citation check that one server runs is read from the other', async () => {
  const [here, there] = await Promise.all([first, second].map(({ origin }) => team.connect(key, origin)));
  const held = hold();
  const claims = [{ claim: pages[2].text, source_urls: [web.urlOf(pages[2])] }];
  const { next_cursor } = await here.call('check_citations', { claims, wait_seconds: 0 });
  expect(await there.call('check_citations', { cursor: next_cursor, wait_seconds: 0 })).toMatchObject({ done: false });
  held.release();
  expect((await there.call('check_citations', { cursor: next_cursor })).results).toMatchObject([
    { verdict: 'supported' },
  ]);
});

test('a site that asks one server for a pause is left alone by the other', async () => {
  const site = await serve((_request, response, { pathname }) =>
    response.writeHead(pathname === '/robots.txt' ? 404 : 429, { 'retry-after': '600' }).end(),
  );
  onTestFinished(site.close);
  for (const { origin } of [first, second]) {
    const { client } = await team.connect(key, origin);
    await client.callTool({ name: 'fetch_page', arguments: { url: `${site.url}/busy` } });
  }
  expect(site.requests.filter((path) => path === '/busy')).toHaveLength(1);
});

test("a colleague's session does not wait for the owner's queue", async () => {
  const colleague = await team.connect(await team.addUser('colleague'));
  const held = hold();
  const queued = [];
  for (let count = 0; count < 6; count++) queued.push(await start(owner, `queued ${count}`));
  const late = await start(colleague, 'late');
  const from = worker.log().length;
  held.release();
  await expectFullReport(colleague, late);
  for (const id of queued) await owner.finish(id);

  const steps = worker
    .log()
    .slice(from)
    .filter(({ sessionId }) => sessionId);
  expect(steps.findIndex(({ sessionId }) => sessionId === late)).toBeLessThanOrEqual(2);
});

test('a key that the owner saves on one server is used by the others, until it is removed', async () => {
  const browser = await signIn((await first.post('/sign-in')).url);
  const save = (fields) => browser.send('/account/providers', { setting: 'OPENAI_API_KEY', ...fields });
  const shown = async () => [await browser.open('/account/providers'), await browser.open('/account/providers')];
  const held = hold();
  const session_id = await start(owner, 'with a key');
  await held.asked;

  await save({ key: WRONG_KEY });
  await eventually(async () => {
    for (const { text } of await shown()) expect(text).toContain('In use: openai');
    expect(worker.stderr).toContain('The settings changed');
  });
  held.release();
  expect(JSON.stringify((await owner.finish(session_id)).alerts)).toMatch(/OPENAI_API_KEY|openai/i);

  await save({ remove: '' });
  await eventually(async () => {
    for (const { text } of await shown()) expect(text).not.toContain('In use: openai');
  });
});

test('metrics take their own token and no other', async () => {
  const read = ({ origin }, bearer) => fetch(`${origin}/metrics`, { headers: { authorization: `Bearer ${bearer}` } });
  for (const member of [first, worker])
    for (const bearer of ['', key, 'wrong']) expect((await read(member, bearer)).status).toBe(401);

  const [ofServer, ofWorker] = await Promise.all(
    [first, worker].map(async (it) => (await read(it, METRICS_TOKEN)).text()),
  );
  expect(ofServer).toMatch(/^webhound_request_seconds_count\{area="mcp",status="200"\} [1-9]/m);
  expect(ofServer).toMatch(/^webhound_steps_waiting 0$/m);
  expect(ofWorker).toMatch(/^webhound_step_seconds_count\{outcome="stored"\} [1-9]/m);
  expect(ofWorker).toMatch(/^webhound_slots 1$/m);
  expect((await fetch(`${worker.origin}/mcp`)).status).toBe(404);
});

test('the logs of all that are JSON, with no prompt, page or credential in them', () => {
  for (const { log, stderr } of team.members) {
    expect(log().length).toBeGreaterThan(10);
    for (const text of [...secrets, 'Karsova', 'karsova', 'Torvane']) expect(stderr).not.toContain(text);
  }
});

test.each([
  [['worker'], { DATABASE_URL: '' }, 'A worker needs a Postgres server'],
  [['worker'], { WEBHOUND_SLOTS: '0' }, 'this worker would do nothing'],
  [['serve'], { DATABASE_URL: '' }, 'no worker can reach the built-in database'],
])('%s with %o is refused', async (args, env, reason) => {
  expect(await first.cli.run(args, { env })).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
});
