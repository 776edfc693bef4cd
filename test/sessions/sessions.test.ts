import { expect, test } from 'vitest';
import { stopSession } from '../../src/sessions/lifecycle.ts';
import { eventually } from '../support/eventually.ts';
import { addUser, documentOf, gate, pageCall, report, settled, step, untilAborted, useSessions } from './fixtures.ts';

const setUp = useSessions();
const never = (_, __, { signal }) => untilAborted(signal);

/** Reads two pages, and cites the first. */
async function findTwoSources({ snapshots }) {
  const cited = await snapshots.savePage('https://example.com/cited', documentOf('Bees dance.'));
  const unused = await snapshots.savePage('https://example.com/unused', documentOf('Ants march.'));
  return {
    questions: [],
    skipped: [],
    claims: [{ id: 'c1', text: 'Bees dance.', evidence: [{ sourceId: 's1', quote: 'Bees dance.' }] }],
    sources: [
      { id: 's1', snapshotId: cited.id, number: 1 },
      { id: 's2', snapshotId: unused.id },
    ],
  };
}

test('a start has a default budget and title', async () => {
  const { sessions, owner } = await setUp(never);
  const start = async (prompt) => (await sessions.start(owner, { prompt })).session;
  expect(await start(' Why do\n\tbees dance? ')).toMatchObject({
    kind: 'report',
    title: 'Why do bees dance?',
    status: 'researching',
    done: false,
    completionReason: undefined,
    budget: 5_000_000,
  });
  expect((await start('🐝'.repeat(71))).title).toBe(`${'🐝'.repeat(67)}...`);
  expect((await start('A pasted \0 and \ud800')).prompt).toBe('A pasted \0 and \ud800');
});

test.each([
  [{ prompt: ' \n' }, 'VALIDATION_ERROR'],
  [{ budgetUsd: 0.049 }, 'VALIDATION_ERROR'],
  [{ budgetUsd: 500.01 }, 'VALIDATION_ERROR'],
  [{ budgetUsd: Number.NaN }, 'VALIDATION_ERROR'],
  [{ maxMinutes: 0 }, 'VALIDATION_ERROR'],
  [{ maxMinutes: 1e300 }, 'VALIDATION_ERROR'],
  [{ startUrls: ['notes.md'] }, 'VALIDATION_ERROR'],
  [{ useWeb: false }, 'VALIDATION_ERROR'],
  [{ fileIds: ['file_0'] }, 'FILE_NOT_FOUND'],
  [{ contextSessionIds: ['nothing\0'] }, 'INVALID_CONTEXT_SESSION'],
])('%j starts nothing', async (request, code) => {
  const { sessions, owner, start } = await setUp();
  await expect(start(request)).rejects.toMatchObject({ code, nextAction: expect.any(String) });
  expect((await sessions.list(owner, { page: 1, limit: 10 })).total).toBe(0);
});

test.each([{}, { idempotencyKey: 'once' }])('parallel starts with %j give one session', async (key) => {
  const { sessions, owner } = await setUp(never);
  const starts = await Promise.all(Array.from({ length: 6 }, () => sessions.start(owner, { prompt: 'Same', ...key })));
  expect(new Set(starts.map(({ session }) => session.id)).size).toBe(1);
  expect(starts.filter(({ deduplicated }) => !deduplicated)).toHaveLength(1);
});

test('without a key, only the same owner and arguments within a minute give the session at work', async () => {
  const { store, sessions, owner, start } = await setUp(never);
  const ids = [await start({ prompt: 'Same' })];
  expect(await start({ prompt: 'Same', budgetUsd: 5, useWeb: true })).toBe(ids[0]);
  ids.push(await start({ prompt: 'Same', budgetUsd: 1 }));
  ids.push((await sessions.start(await addUser(store), { prompt: 'Same' })).session.id);
  await sessions.stop(owner, ids[0]);
  ids.push(await start({ prompt: 'Same' }));
  const aged = { created_at: new Date(Date.now() - 61_000) };
  await store.db.updateTable('sessions').set(aged).where('owner_id', '=', owner).execute();
  ids.push(await start({ prompt: 'Same' }));
  expect(new Set(ids).size).toBe(5);
});

test('a key gives its session even after the end, and refuses other arguments', async () => {
  const { start, run } = await setUp();
  const { id } = await run({ prompt: 'Same', idempotencyKey: 'once' });
  expect(await start({ prompt: 'Same', idempotencyKey: 'once' })).toBe(id);
  await expect(start({ prompt: 'Other', idempotencyKey: 'once' })).rejects.toMatchObject({ code: 'CONFLICT' });
});

test('a wait ends at its timeout, on its signal, and when another process ends the session', async () => {
  const { store, sessions, owner, start } = await setUp(never);
  const id = await start();
  expect((await sessions.wait(owner, id, { timeoutMs: 30 })).done).toBe(false);
  const signal = AbortSignal.timeout(30);
  expect((await sessions.wait(owner, id, { timeoutMs: 3_600_000, signal })).done).toBe(false);
  const waiting = sessions.wait(owner, id, { timeoutMs: 3_600_000 });
  await stopSession(store.db, owner, id);
  expect((await waiting).status).toBe('stopped');
});

test('stopping aborts the step and keeps the evidence, and resuming goes on from there', async () => {
  const [reading, aborted] = [gate(), gate()];
  const { sessions, owner, start, ended } = await setUp(async (state, steering, ports) => {
    if (steering[0]?.guidance) return step({ document: report(`${state.round} ${steering[0].guidance}`) });
    if (!state.round) {
      const document = { kind: 'working', name: 'Cycle 1', markdown: 'So far' };
      return step({ state: { round: 1 }, next: { kind: 'continue' }, findings: await findTwoSources(ports), document });
    }
    await ports.ledger.spend(pageCall('quick'), async () => settled(''));
    return ports.ledger.spend(pageCall('slow'), () => {
      reading.open();
      return untilAborted(ports.signal).finally(aborted.open);
    });
  });
  const id = await start();
  await reading.opened;
  await expect(sessions.resume(owner, id, { additionalBudgetUsd: 1 })).rejects.toMatchObject({ code: 'CONFLICT' });
  expect((await sessions.resume(owner, id)).status).toBe('researching');

  expect(await sessions.stop(owner, id)).toMatchObject({
    status: 'stopped',
    done: true,
    completionReason: 'user_stopped',
    activity: { sourcesRead: 2, claims: 1 },
  });
  await aborted.opened;
  await expect
    .poll(() => sessions.usage(owner, id), { timeout: 20_000 })
    .toMatchObject({ cost: 8000, uncertain: 4000 });
  expect(await sessions.documents(owner, id)).toMatchObject([{ name: 'Cycle 1', role: 'working' }]);

  await sessions.resume(owner, id, { guidance: 'shorter' });
  const { output } = await ended(id);
  expect((await sessions.document(owner, id, output.id)).markdown).toBe('1 shorter');
  const { sources } = await sessions.findings(owner, id);
  expect((await sessions.snapshot(owner, sources[0].snapshotId)).document.text).toBe('Bees dance.');
  expect((await sessions.stop(owner, id)).status).toBe('completed');
});

test('resuming adds budget once, renews a passed deadline, and supersedes the report', async () => {
  const deadlines = [];
  const second = gate();
  const { store, sessions, owner, run, ended } = await setUp(async (_, __, { deadline }) => {
    if (deadlines.push(deadline) === 2) await second.opened;
    return step({ document: report(`Version ${deadlines.length}\n\nof it\n`) });
  });
  const { id } = await run({ budgetUsd: 1, maxMinutes: 10 });
  await store.db
    .updateTable('sessions')
    .set({ deadline: new Date(0) })
    .where('id', '=', id)
    .execute();
  await expect(sessions.resume(owner, id, { additionalBudgetUsd: -1 })).rejects.toThrow('added budget');
  await Promise.allSettled([1, 2].map(() => sessions.resume(owner, id, { additionalBudgetUsd: 0.5 })));
  second.open();

  const session = await ended(id);
  expect(session).toMatchObject({ budget: 1_500_000, output: { wordCount: 4 } });
  expect(deadlines[1]).toBeGreaterThan(Date.now());
  expect(await sessions.documents(owner, id)).toMatchObject([
    { role: 'superseded_output', lineCount: 3 },
    { role: 'current_output', id: session.output.id },
  ]);
});

test('a context session lends the snapshots that it cites, and SQL tells those from the rest', async () => {
  const lent = [];
  const { store, sessions, owner, run } = await setUp(async (_, steering, ports) => {
    for (const id of steering.flatMap(({ snapshotIds }) => snapshotIds))
      lent.push((await ports.snapshots.load(id)).url);
    return step({ findings: await findTwoSources(ports) });
  });
  const { id } = await run();
  await run({ contextSessionIds: [id], useWeb: false });
  expect(lent).toEqual(['https://example.com/cited']);

  const { sources } = await sessions.findings(owner, id);
  const links = store.db.selectFrom('session_sources').select(['snapshot_id', 'cited']).where('session_id', '=', id);
  expect(await links.orderBy('cited', 'desc').execute()).toEqual([
    { snapshot_id: sources[0].snapshotId, cited: true },
    { snapshot_id: sources[1].snapshotId, cited: false },
  ]);
});

test('a session has its latest answer, which a step without one leaves alone', async () => {
  const notFound = { status: 'not_found', missingTerms: ['MaxRequestWorkers', '中文'] };
  const answered = { status: 'answered', missingTerms: [] };
  const given = [undefined, notFound, undefined, answered];
  const { sessions, owner, run, ended } = await setUp(async () => step({ answer: given.shift() }));
  const { id, answer } = await run();
  const seen = [answer];
  while (given.length > 0) {
    await sessions.resume(owner, id);
    seen.push((await ended(id)).answer);
  }
  expect(seen).toEqual([undefined, notFound, notFound, answered]);
});

test('a list is filtered before it is paged, newest first', async () => {
  const { sessions, owner, start, run } = await setUp((state, _, ports) =>
    state.prompt === 'busy' ? untilAborted(ports.signal) : Promise.resolve(step()),
  );
  for (const prompt of ['one', 'two', 'three']) await run({ prompt });
  await start({ prompt: 'busy' });
  const list = async (request) => {
    const found = await sessions.list(owner, { page: 1, limit: 2, ...request });
    return [found.total, ...found.sessions.map(({ title }) => title)];
  };
  expect(await list({})).toEqual([4, 'busy', 'three']);
  expect(await list({ status: 'completed', page: 2 })).toEqual([3, 'one']);
  expect(await list({ status: 'researching' })).toEqual([1, 'busy']);
  expect(await list({ kind: 'dataset' })).toEqual([0]);
  expect(await list({ page: 1e20 })).toEqual([4]);
});

test("another owner's session is not found, and is left alone", async () => {
  const { store, sessions, owner, start } = await setUp(async (state, _, ports) =>
    state.prompt
      ? step({ next: { kind: 'continue' }, findings: await findTwoSources(ports), document: report('Private') })
      : untilAborted(ports.signal),
  );
  const id = await start();
  await eventually(async () => expect((await sessions.status(owner, id)).output).toBeDefined());
  const { output } = await sessions.status(owner, id);
  const { sources } = await sessions.findings(owner, id);
  const other = await addUser(store);

  const notFound = { code: 'SESSION_NOT_FOUND', status: 404 };
  for (const method of ['status', 'stop', 'resume', 'documents', 'findings', 'usage']) {
    await expect(sessions[method](other, id)).rejects.toMatchObject(notFound);
  }
  await expect(sessions.wait(other, id, { timeoutMs: 1 })).rejects.toMatchObject(notFound);
  await expect(sessions.document(other, id, output.id)).rejects.toMatchObject(notFound);
  await expect(sessions.snapshot(other, sources[0].snapshotId)).rejects.toMatchObject({ status: 404 });
  await expect(sessions.start(other, { prompt: 'Lend', contextSessionIds: [id] })).rejects.toMatchObject({
    status: 404,
  });
  expect((await sessions.list(other, { page: 1, limit: 10 })).total).toBe(0);
  expect((await sessions.status(owner, id)).status).toBe('researching');
});
