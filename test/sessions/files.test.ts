import { afterAll, expect, test } from 'vitest';
import { createDocumentParser } from '../../src/documents/parser.ts';
import { createFiles } from '../../src/sessions/files.ts';
import { addUser, step, useSessions } from './fixtures.ts';

const setUp = useSessions();
const parser = createDocumentParser();
afterAll(() => parser.close());

const notes = { name: 'docs/notes.md', bytes: Buffer.from('# Bees\n\nBees dance to point at food.\n') };

test("an upload becomes a snapshot that its owner's sessions can read, and nobody else's", async () => {
  const read = [];
  const { store, sessions, owner, run } = await setUp(async (_, [{ snapshotIds }], { snapshots }) => {
    read.push(await snapshots.load(snapshotIds[0]));
    return step();
  });
  const file = await createFiles({ db: store.db, parser }).upload(owner, notes);
  expect(file).toMatchObject({ name: notes.name, sizeBytes: notes.bytes.length, format: 'markdown', warnings: [] });
  await run({ fileIds: [file.id], useWeb: false });
  expect(read).toMatchObject([
    { url: 'file:docs/notes.md', origin: 'file', document: { text: expect.stringContaining('Bees dance') } },
  ]);
  const stolen = sessions.start(await addUser(store), { prompt: 'Read it', fileIds: [file.id] });
  await expect(stolen).rejects.toMatchObject({ code: 'FILE_NOT_FOUND' });
});

test('the same upload again is not parsed again, and a changed one is a new file', async () => {
  const { store, owner } = await setUp();
  const files = createFiles({ db: store.db, parser });
  const [first, twin] = await Promise.all([files.upload(owner, notes), files.upload(owner, notes)]);
  expect({ ...twin, isNew: true }).toEqual({ ...first, isNew: true });
  // Parsing would heed the signal.
  expect(await files.upload(owner, notes, AbortSignal.abort())).toEqual({ ...first, isNew: false });
  const changed = { ...notes, bytes: Buffer.from('Ants march.') };
  await expect(files.upload(owner, changed, AbortSignal.abort())).rejects.toThrow();
  expect((await files.upload(owner, changed)).id).not.toBe(first.id);
  expect((await files.upload(await addUser(store), notes)).id).not.toBe(first.id);
});

test('a file that is empty, too large, unnamed or unreadable is refused, and nothing is stored', async () => {
  const { store, owner } = await setUp();
  const refusal = (upload) =>
    createFiles({ db: store.db, parser })
      .upload(owner, upload)
      .catch((error) => error);
  expect(await refusal({ name: 'a.txt', bytes: Buffer.alloc(0) })).toMatchObject({ code: 'EMPTY_FILE' });
  expect(await refusal({ name: 'a.txt', bytes: Buffer.alloc(50 * 2 ** 20 + 1) })).toMatchObject({ status: 413 });
  expect(await refusal({ ...notes, name: ' ' })).toMatchObject({ code: 'VALIDATION_ERROR' });
  expect(await refusal({ name: 'a.pdf', bytes: Buffer.from('%PDF-1.7 cut') })).toMatchObject({ name: 'WebhoundError' });
  expect(await store.db.selectFrom('snapshots').select('id').where('owner_id', '=', owner).execute()).toEqual([]);
});

test('deleting erases the text, for its owner alone, and not while a session is at work on it', async () => {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const { store, sessions, owner } = await setUp(() => released.then(() => step()));
  const files = createFiles({ db: store.db, parser });
  const [used, unused] = [await files.upload(owner, notes), await files.upload(owner, { ...notes, name: 'copy.md' })];
  const stranger = await addUser(store);
  expect(await files.list(stranger, { page: 1, limit: 5 })).toEqual({ files: [], total: 0 });
  await expect(files.delete(stranger, used.id)).rejects.toMatchObject({ code: 'FILE_NOT_FOUND' });

  const { session } = await sessions.start(owner, { prompt: 'Read it', fileIds: [used.id] });
  await expect(files.delete(owner, used.id)).rejects.toMatchObject({ code: 'CONFLICT' });
  release();
  await sessions.wait(owner, session.id, { timeoutMs: 20_000 });
  expect(await files.delete(owner, used.id)).toMatchObject({ sessionIds: [session.id] });
  expect((await sessions.snapshot(owner, used.id)).document.text).toBe('');
  await files.delete(owner, unused.id);
  await expect(sessions.snapshot(owner, unused.id)).rejects.toMatchObject({ code: 'SOURCE_NOT_FOUND' });
});
