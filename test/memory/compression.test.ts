import { afterAll, expect, it } from 'vitest';
import { startProduct } from '../support/product.ts';
import { startProvider } from '../support/provider.ts';
import { LONG_NOTE, memoryCaller, SHORT_NOTE } from './notes.ts';

let reply = '';
const provider = await startProvider({ reply: () => reply });
const product = await startProduct(provider.env);
afterAll(async () => {
  await product.close();
  await provider.close();
});

const call = memoryCaller(product);
const capAt = (dollars) => product.route('PUT', '/credits/cap', { dollars });

async function write(answer) {
  reply = typeof answer === 'string' ? JSON.stringify({ short: answer }) : answer;
  const written = await call('write', { content: LONG_NOTE, force: true });
  return { ...written, short: (await call('list', { limit: 1 })).memories[0].content };
}

it("uses the model's short form, and charges the credits what the provider charged", async () => {
  await capAt(1);
  expect(await write(SHORT_NOTE)).toMatchObject({ optimized: true, short: SHORT_NOTE });
  expect(await call('write', { content: LONG_NOTE })).toMatchObject({ exact_duplicate: true });
  expect(provider.requests).toHaveLength(1);
  expect((await product.call('account')).credits.credits).toBeCloseTo(1 - provider.bill(), 5);
});

it.each([
  [SHORT_NOTE.replace('port 5433, ', ''), 'lost "5433"'],
  [{ text: 'Sure!' }, 'did not reply in the form'],
  [{ status: 500 }, 'The model made no short form.'],
])('picks sentences when the model does badly, and says why (%#)', async (answer, reason) => {
  const { summary, short } = await write(answer);
  expect(summary).toContain(reason);
  expect(short).toMatch(/^The staging database listens on port 5433.*…/);
});

it('asks no model with no credits, and still stores the memory', async () => {
  await capAt(0);
  const asked = provider.requests.length;
  expect(await write(SHORT_NOTE)).toMatchObject({ optimized: true, notes: [expect.stringContaining('credits')] });
  expect(provider.requests).toHaveLength(asked);
});
