import { afterAll, describe, expect, it } from 'vitest';
import { startProduct } from '../support/product.ts';
import { startFakeWeb } from '../support/sites.ts';
import { hold, PAGES, PROMPT } from './bridges.ts';

const web = await startFakeWeb(PAGES);
const product = await startProduct(web.env);
const { call, route } = product;
afterAll(() => product.close().then(web.close));

const question = PROMPT;
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const stop = (session_id) => call('stop', { session_id, user_requested_stop: true });

describe('a bad plan', () => {
  it.each([
    [many(25, () => ({ question })), 'plan must be at most 24 items.'],
    [[{ question, queries: many(11, String) }], 'plan[0].queries must be at most 10 items.'],
    [[{ question, queries: ['x'.repeat(501)] }], 'plan[0].queries[0] must be at most 500 characters.'],
    [[{ question, urls: many(51, (at) => `${web.url}/${at}`) }], 'plan[0].urls must be at most 50 items.'],
    [[{ question }, { question: ' ' }], 'plan[1].question must not be empty.'],
    [[{ queries: ['bridge'] }], 'plan[0].question is required.'],
    [[question], 'plan[0] must be an object with a question.'],
    [[{ question, urls: ['file:///notes.txt'] }], 'file:///notes.txt is not a web address.'],
  ])('is refused by each start and by resume (%#)', async (plan, message) => {
    const { total } = await call('list_sessions');
    const replies = [
      await call('start_report', { prompt: PROMPT, plan }),
      await call('start_dataset', { prompt: 'Find 3 bridges.', schema: { bridge: 'string' }, plan }),
      await call('resume', { session_id: 'any', plan }),
      await route('POST', '/research', { query: PROMPT, plan }),
    ];
    for (const reply of replies) expect(reply).toMatchObject({ code: 'VALIDATION_ERROR', message });
    expect((await call('list_sessions')).total).toBe(total);
  });
});

it("is part of a start's identity, however it is written", async () => {
  const release = hold(web);
  const start = async (plan) => (await call('start_report', { prompt: PROMPT, budget: 0.2, plan })).session_id;
  const [bare, planned, other] = [
    await start(undefined),
    await start([{ question, queries: ['bridge engineer'] }]),
    await start([{ question, queries: ['bridge architect'] }]),
  ];
  expect(new Set([bare, planned, other]).size).toBe(3);
  expect(await start([])).toBe(bare);
  expect(await start([{ question: ` ${question}`, queries: ['bridge  engineer', ''], urls: null }])).toBe(planned);
  expect(await call('resume', { session_id: bare, plan: [{ question }] })).toMatchObject({ code: 'CONFLICT' });
  await Promise.all([bare, planned, other].map(stop));
  release();
});
