import { afterAll, expect, test } from 'vitest';
import { DEMO_PAGES, DEMO_PROMPT } from '../../scripts/demo-pages.ts';
import { startServer } from '../accounts/server.ts';
import { startFakeWeb } from '../support/sites.ts';
import { signIn } from './visitor.ts';

const GUIDANCE = 'Also find out who kept the lamp.';

const web = await startFakeWeb(DEMO_PAGES);
const server = await startServer(web.env);
const visitor = await signIn((await server.invite()).url);
afterAll(() => Promise.all([server, web].map((part) => part.close())));

/** Sends what a browser without scripts would: the fields of the button's own form, and no others. */
function press(page, label, typed) {
  const button = page.all('button').find(({ textContent }) => textContent.trim() === label);
  const form = button.closest('form');
  const fields = [...form.querySelectorAll('textarea, input:not([type=file])')].map((field) => [
    field.getAttribute('name'),
    typed[field.id] ?? field.getAttribute('value') ?? field.textContent,
  ]);
  return visitor.send(button.getAttribute('formaction') ?? form.getAttribute('action'), fields);
}

async function pageOfSession(args) {
  const { session_id } = await server.research({ prompt: DEMO_PROMPT, budget: 1, ...args });
  return { id: session_id, page: await visitor.open(`/session/${session_id}`) };
}

const typedIn = (page) => ['#guidance', '#note'].map((field) => page.one(field).textContent);

test('saving a note keeps the guidance in its field, and adding budget acts on it', async () => {
  const { id, page } = await pageOfSession();
  const saved = await press(page, 'Save note', { guidance: GUIDANCE, note: 'The lamp was moved.' });
  expect(typedIn(saved)).toEqual([GUIDANCE, '']);
  expect(saved.one('#history').textContent).toContain('The lamp was moved.');
  expect(saved.one('#history').textContent).not.toContain(GUIDANCE);

  const resumed = await press(saved, 'Add budget and resume', { note: 'Half a thought' });
  expect(resumed.one('#history').textContent).toContain(GUIDANCE);
  expect(typedIn(resumed)).toEqual(['', 'Half a thought']);
  await server.finish(id);
});

test('Stop keeps the guidance and the answer, a refusal keeps every field, and Resume acts on them', async () => {
  const { id, page } = await pageOfSession({ enable_checkpoints: true });
  const stopped = await press(page, 'Stop', { answer: 'Only the tower.', guidance: GUIDANCE });
  const both = `Only the tower.\n\n${GUIDANCE}`;
  expect([stopped.one('#summary .badge').textContent, ...typedIn(stopped)]).toEqual(['Stopped', both, '']);

  const refused = await press(stopped, 'Add budget and resume', { amount: '0', note: 'Half a thought' });
  expect([refused.status, ...typedIn(refused)]).toEqual([400, both, 'Half a thought']);

  expect((await press(refused, 'Resume', {})).one('#history').textContent).toContain(both);
  await server.finish(id);
});

test('the start form names every file that it cannot read, and keeps the others', async () => {
  const files = { 'empty.md': '', 'notes.md': 'The lamp was lit in 1874.', 'broken.pdf': '%PDF-1.7 and no more' };
  const page = await visitor.start({ prompt: DEMO_PROMPT }, files);
  expect(page.one('[role=alert]').textContent).toMatch(/empty\.md.*broken\.pdf/s);
  expect(page.all('[name=kept]').map((box) => box.getAttribute('value'))).toEqual([
    expect.stringContaining('notes.md'),
  ]);
});
