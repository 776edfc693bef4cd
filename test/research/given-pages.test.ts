import { expect, test } from 'vitest';
import { useLab } from './lab.ts';

const lab = useLab();

const TOWER = { title: 'Karn lighthouse', text: 'The Karn lighthouse is 31 metres tall.', unlisted: true };
const QUESTION = 'How tall is the Karn lighthouse?';

async function resume({ session_id }, args = {}) {
  expect(await lab.product.call('resume', { session_id, ...args })).toMatchObject({ ok: true });
  return lab.read(await lab.product.finish(session_id));
}

test('a page that was given while there was no network is read on resuming', async () => {
  lab.publish(TOWER);
  await lab.web.close();
  const { state } = await lab.research(`${QUESTION} ${lab.web.urlOf(TOWER)}`);
  await lab.web.reopen();
  expect(state.status).toBe('failed');
  const { report } = await resume(state);
  expect(report).toContain('31 metres');
  expect(report).not.toContain('Not read');
});

test('pages that the budget could not carry are named, and read once there is more', async () => {
  const others = Array.from({ length: 14 }, (_, at) => ({
    title: `Soup ${at}`,
    text: `Boil ${at} leeks for an hour.`,
  }));
  lab.publish(...others, TOWER);
  const addresses = [...others, TOWER].map(lab.web.urlOf).join(' ');
  const { state } = await lab.research(`${QUESTION} ${addresses}`, { budget: 0.05 });
  expect.soft(state.completion_reason).toBe('budget_complete');
  expect.soft(state.alerts[0].message).toContain('3 pages were left unread');
  expect((await resume(state, { additional_budget: 1 })).report).toContain('31 metres');
});

test('a prompt with no word to search for says so', async () => {
  const { state } = await lab.research('what is the 🙂');
  expect(state.alerts[0].message).toContain('no word to search for');
});
