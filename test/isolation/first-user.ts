import { sql } from 'kysely';
import { expect } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import * as bridges from '../mcp/bridges.ts';
import { eventually } from '../support/eventually.ts';
import { addUser, connectEditor } from '../support/team.ts';

/** In everything that the first user has, and in no request of anyone else's. */
export const SECRET = 'zanzibar';
export const PROMPT = 'What does the Tarn mill grind?';

/** Gives a new user one of everything that a user can have, and returns the ids by kind. */
export async function furnish(product, silentUrl) {
  const user = await addUser(product, `${SECRET}@example.com`);
  const { client, call, finish } = await product.connect({ bearer: user.key, path: '/api/v2/mcp' });
  async function must(tool, args) {
    const name = tool.startsWith('memory_') ? tool : `webhound_${tool}`;
    const { structuredContent: reply } = await client.callTool({ name, arguments: args });
    expect(reply, tool).toMatchObject({ ok: true });
    return reply;
  }
  const upload = async (file_name, text) => (await must('upload_file', { file_name, text })).file_id;
  async function run(tool, args) {
    const { session_id } = await must(tool, { prompt: PROMPT, title: `${SECRET} mill`, budget: 0.3, ...args });
    await finish(session_id);
    return session_id;
  }
  const pageMatch = async (path, pattern) => (await user.browser.visit(product.url + path)).html.match(pattern)[1];

  const file = await upload(`${SECRET}.txt`, `The Tarn mill grinds ${SECRET} barley when the river is high.`);
  const table = await upload(`${SECRET}.csv`, `company,employees\n${SECRET} Mills,12\nAlder Works,\n`);
  const report = await run('start_report', { file_ids: [file], use_web: false, idempotency_key: 'the same' });
  const dataset = await run('start_dataset', {
    prompt: 'Fill in the employees.',
    fill_file_id: table,
    search_columns: ['company'],
  });
  const paused = await run('start_report', {
    prompt: bridges.PROMPT,
    budget: 0.5,
    enable_checkpoints: true,
  });
  expect(await call('watch', { session_id: paused })).toMatchObject({ status: 'awaiting_input' });

  const { notes } = await must('add_sidecar_notes', {
    session_id: report,
    notes: [{ summary: SECRET, hypothesis: true }],
  });
  await must('get_shareable_link', { session_id: report, allow_private: true });
  await must('recheck', { session_id: report });
  await must('set_defaults', { default_budget_usd: 3 });
  const remember = async (content) => (await must('memory_write', { content, force: true })).id;
  const memory = [await remember(`The Tarn mill is in ${SECRET}.`), await remember(`Forget the mill in ${SECRET}.`)];
  await must('memory_forget', { id: memory[1] });
  const check = await must('check_citations', {
    claims: [{ claim: `The mill is in ${SECRET}.`, source_urls: [silentUrl] }],
    wait_seconds: 0,
  });
  await connectEditor(product, user.browser, SECRET);
  await eventually(async () =>
    expect(JSON.stringify(await call('search_sessions', { query: 'barley' }))).toContain(report),
  );

  const ids = {
    session: [report, dataset, paused],
    file: [file, table],
    memory,
    note: [notes[0].id],
    cursor: [check.next_cursor],
    claim: [(await must('get_claims', { session_id: report })).claims[0].claim_id],
    key: [await pageMatch('/account/keys', /name="remove" value="([^"]+)/)],
    editor: [await pageMatch('/account/editors', /name="remove" value="([^"]+)/)],
    source: [await pageMatch(`/document/${report}/sources`, /\/sources\/([\w-]+)/)],
    document: [await pageMatch(`/document/${report}/history`, /\/history\/([\w-]+)/)],
    email: [user.email],
  };
  expect(Object.values(ids).flat()).not.toContain(undefined);
  return { ...user, ids };
}

/** Every row, of any table, that names the user or one of their sessions. The product must be closed. */
export async function rowsOf({ email, ids }, settings) {
  const { db, close } = await openStore(settings);
  const { id } = await db.selectFrom('users').select('id').where('email', '=', email).executeTakeFirstOrThrow();
  const tables = await sql`select tablename from pg_tables where schemaname = 'public' order by 1`.execute(db);
  const found = {};
  for (const { tablename } of tables.rows) {
    const { rows } = await sql`select to_jsonb(it)::text as row from ${sql.table(tablename)} it order by 1`.execute(db);
    found[tablename] = rows.map(({ row }) => row).filter((row) => [id, ...ids.session].some((it) => row.includes(it)));
  }
  await close();
  return found;
}
