import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startProduct } from '../support/product.ts';
import { sendHtml, sendJson } from '../support/sites.ts';
import { noSuchName, openServer } from '../web/harness.ts';
import { duckPage, duckResult, searxngReply } from '../web/search-backends.ts';

async function open(env) {
  const asked = { searxng: [], duckduckgo: [], brave: [], github: [], openlibrary: [] };
  const server = await openServer(async (request, response, url) => {
    const [, name] = url.pathname.split('/');
    const parameters = Object.fromEntries(new URLSearchParams((await text(request)) || url.search));
    asked[name].push(parameters);
    if (parameters.q === 'broken') return response.writeHead(400).end();
    if (name === 'duckduckgo') return sendHtml(response, duckPage(duckResult('https://d.test/')));
    if (name === 'github') return response.writeHead(429, { 'retry-after': '600' }).end();
    if (name === 'brave') return sendJson(response, { type: 'search' });
    sendJson(response, parameters.q === 'rare' ? searxngReply() : searxngReply('a', 'b', 'c'));
  });
  const at = (name) => ({ url: `${server.url}/${name}`, limits: { intervalMs: 0 } });
  const product = await startProduct(
    { WEBHOUND_PUBLIC_WEB: 'on', WEBHOUND_ALLOW_HOSTS: '127.0.0.1', SEARXNG_URL: `${server.url}/searxng`, ...env },
    {
      resolve: noSuchName,
      backends: {
        duckduckgo: at('duckduckgo'),
        brave: at('brave'),
        github: at('github'),
        openlibrary: at('openlibrary'),
      },
    },
  );
  onTestFinished(() => product.close());
  const { client } = await product.connect();
  const search = async (args) => (await client.callTool({ name: 'web_search', arguments: args })).structuredContent;
  return { ...product, search, asked };
}

const PAID = { WEBHOUND_SEARCH: 'searxng,brave', BRAVE_API_KEY: 'made-up-key' };

test('web_search says who answered and who failed, and keeps the time range through a fallback', async () => {
  const { search, asked } = await open({ WEBHOUND_SEARCH: 'searxng,duckduckgo' });
  expect(await search({ query: 'otters', num_results: 1, searx_engines: 'Alpha, beta' })).toMatchObject({
    engine: 'searxng',
    results: [{ title: 'a', url: 'https://a.test/', snippet: 'Text' }],
  });
  expect(asked.searxng[0].engines).toBe('alpha,beta');
  expect(await search({ query: 'rare', time_range: 'week' })).toMatchObject({ engine: 'searxng+ddg' });
  expect([asked.searxng[1].time_range, asked.duckduckgo[0].df]).toEqual(['week', 'w']);
  expect(await search({ query: 'otters', engine: 'ddg' })).toMatchObject({ engine: 'ddg', results: [{}] });
  expect((await search({ query: 'otters', searx_engines: 'nope' })).summary).toContain('no engine named nope');
  expect(await search({ query: 'broken' })).toMatchObject({ ok: false, engine: 'none', failed: [{}, {}] });
  expect((await search({ query: 'otters', engine: 'exa' })).error).toContain('EXA_API_KEY is not set');
});

test('parallel paid searches stay within the daily cap, and a refused one costs nothing', async () => {
  const { search, asked } = await open({ ...PAID, WEBHOUND_DAILY_CAP: '0.01' });
  expect(await search({ query: 'broken', engine: 'brave' })).toMatchObject({ ok: false, billed_usd: 0 });
  const replies = await Promise.all(['a', 'b', 'c', 'd'].map((query) => search({ query })));
  expect(replies.map((reply) => reply.billed_usd).sort()).toEqual([0, 0, 0.005, 0.005]);
  expect(replies.find((reply) => !reply.billed_usd).summary).toMatch(/from searxng.*daily cap/);
  expect(await search({ query: 'e', engine: 'brave' })).toMatchObject({ code: 'DAILY_CAP_REACHED' });
  expect(asked.brave).toHaveLength(3);
});

test("paid searches count against the caller's credits", async () => {
  const { search, route, asked } = await open(PAID);
  await route('PUT', '/credits/cap', { dollars: 0.01 });
  const replies = await Promise.all(['a', 'b', 'c'].map((query) => search({ query, engine: 'brave' })));
  expect(replies.map(({ code }) => code).sort()).toEqual(['billing_required', undefined, undefined]);
  expect(await search({ query: 'd' })).toMatchObject({ engine: 'searxng', failed: [{ backend: 'brave' }] });
  expect(asked.brave).toHaveLength(2);
});

test('a session asks the specialists that suit it, and does not wait for one that is throttled', async () => {
  const { research, asked } = await open({ WEBHOUND_SEARCH: 'searxng,github,openlibrary' });
  const ended = await research({ prompt: 'Which open source tools track otters?', budget: 0.25 });
  expect([asked.github.length, asked.openlibrary.length]).toEqual([1, 0]);
  expect(JSON.stringify(ended.alerts)).toContain('went without github');
});

test('a session is billed for paid search, and goes on for free at the daily cap', async () => {
  const { call, finish, asked } = await open({ ...PAID, WEBHOUND_DAILY_CAP: '0.005' });
  expect((await call('health')).in_use.billable).toEqual(['brave search']);
  const started = await call('start_report', { prompt: 'What do otters eat? Where do herons nest?', budget: 0.25 });
  expect(started.max_billed_usd).toBe(0.25);
  const ended = await finish(started.session_id);
  expect(ended.billed_usd).toBe(0.005);
  expect(asked.brave).toHaveLength(1);
  expect(asked.searxng.length).toBeGreaterThan(1);
  expect(JSON.stringify(ended.alerts)).toContain('went without brave. The daily cap');
});
