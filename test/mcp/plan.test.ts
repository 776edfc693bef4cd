import { afterAll, describe, expect, it } from 'vitest';
import { startProduct } from '../support/product.ts';
import { startFakeWeb } from '../support/sites.ts';
import { hold, PAGES, PROMPT } from './bridges.ts';

const TOLLS = { title: 'Tariff', text: 'The pontage for a lorry on the crossing is four crowns.' };
const FERRY = { title: 'Gull ferry', text: 'The Gull ferry leaves the north quay at nine.', unlisted: true };
const web = await startFakeWeb([...PAGES, TOLLS, FERRY]);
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

describe('a plan', () => {
  const report = async (session_id) => (await call('get_output', { session_id })).content_markdown;

  it('has its queries searched for and its pages read, at a start and at a resume', async () => {
    const plan = [{ question: 'What does a lorry pay on the crossing?', queries: ['pontage tariff'] }];
    const { session_id } = await product.research({ prompt: 'What does a lorry pay?', budget: 0.3, plan });
    expect(web.queries).toContain('pontage tariff');
    expect(await report(session_id)).toContain('four crowns');

    const more = [{ question: 'When does the Gull ferry leave?', queries: ['quay times'], urls: [web.urlOf(FERRY)] }];
    await route('POST', `/research/${session_id}/resume`, { additional_budget: 0.3, plan: more });
    await product.finish(session_id);
    expect(web.queries).toContain('quay times');
    expect(await report(session_id)).toContain('north quay at nine');
    const { questions } = (await call('get_evidence_pack', { session_id })).evidence;
    const judged = { answer_status: expect.stringMatching(/^(answered|unsure)$/), missing_terms: expect.any(Array) };
    for (const { question: text } of [...plan, ...more])
      expect(questions).toContainEqual(expect.objectContaining({ text, ...judged }));
  });

  it("has its queries searched for in a dataset's session", async () => {
    const { session_id } = await call('start_dataset', {
      prompt: 'Find 3 bridges.',
      schema: { bridge: 'string', designer: 'string' },
      budget: 0.3,
      plan: [{ question: 'Which bridges are there?', queries: ['viaduct register'] }],
    });
    expect(await product.finish(session_id)).not.toHaveProperty('answer_status');
    expect(web.queries).toContain('viaduct register');
  });
});

it('a report that does not answer says so, and what to do', async () => {
  const ended = await product.research({
    prompt: 'Which engineer designed the Harwick Bridge for Zyxomatic?',
    budget: 0.2,
  });
  expect(ended.answer_status).toMatch(/^(unsure|not_found)$/);
  expect(ended.missing_terms).toContain('Zyxomatic');
  expect(ended.summary).toMatch(/unsure whether|found no answer|without a report/);
  expect(JSON.stringify([ended.agent_instruction, ended.alerts])).toMatch(/plan|quer/);
});
