import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, it } from 'vitest';
import { emptyHome } from '../support/database.ts';
import { startProduct } from '../support/product.ts';
import { PROMPT, QUOTE } from './bridges.ts';

const product = await startProduct();
const file_ids = [(await product.upload('notes/bridge.md', QUOTE)).data.file_id];

afterAll(() => product.close());

const sessionCount = async () => (await product.call('list_sessions')).total;

describe('bad arguments', () => {
  it.each([
    ['start_report', {}, 'prompt is required.'],
    ['start_report', { prompt: ' \n' }, 'prompt must not be empty.'],
    ['start_report', { prompt: 'x'.repeat(12_001) }, 'prompt must be at most 12000 characters.'],
    ['start_report', { prompt: PROMPT, budget: -1 }, 'budget must be at least 0.05.'],
    [
      'start_report',
      { prompt: PROMPT, budget: '2', max_minutes: 0 },
      'budget must be a number. max_minutes must be over 0.',
    ],
    ['start_report', { prompt: PROMPT, file_ids: ['a', 7] }, 'file_ids[1] must be text.'],
    ['wait', { session_id: 'a', max_wait_seconds: 1.5 }, 'max_wait_seconds must be a whole number.'],
    ['get_output', { session_id: 'a', select: 'all' }, 'select must be output or working or latest.'],
    ['stop', { session_id: 'a' }, 'user_requested_stop is required.'],
  ])('to %s get the error envelope, naming the field (%#)', async (tool, args, message) => {
    const details = {
      code: 'VALIDATION_ERROR',
      message,
      status: 400,
      retryable: false,
      next_action: expect.any(String),
    };
    const result = await product.call(tool, args);
    expect(result).toMatchObject({
      ok: false,
      error: message,
      ...details,
      body: null,
      next_actions: [result.next_action],
    });
    expect(result.error_details).toEqual(details);
  });

  it.each(['watch', 'wait', 'get_output', 'get_claims', 'get_sources', 'get_evidence_pack', 'stop', 'resume'])(
    '%s does not find a session that is not there, whatever its id holds',
    async (tool) => {
      for (const session_id of ['missing', "'; --", 'a\0b', '\ud83d', 'long'.repeat(50_000)]) {
        const result = await product.call(tool, { session_id, user_requested_stop: true });
        expect(result).toMatchObject({ code: 'SESSION_NOT_FOUND', status: 404 });
        expect(JSON.stringify(result).length).toBeLessThan(16_000);
      }
    },
  );

  it('a tool that does not exist is a protocol error', async () => {
    await expect(product.call('sniff')).rejects.toThrow('There is no tool named webhound_sniff.');
  });

  it('a wrong kind, document or cursor is named', async () => {
    const { session_id } = await product.research({ prompt: PROMPT, file_ids, use_web: false });
    const codeFor = async (args) => (await product.call('get_output', { session_id, ...args })).code;
    expect(await codeFor({ kind: 'dataset' })).toBe('KIND_MISMATCH');
    expect(await codeFor({ doc_name: 'Appendix' })).toBe('DOCUMENT_NOT_FOUND');
    expect(await codeFor({ cursor: 'page2' })).toBe('INVALID_CURSOR');
    expect(await codeFor({ kind: 'report', cursor: '' })).toBeUndefined();
  });

  it('unknown arguments and nulls are ignored, and the least budget is enough for a file', async () => {
    const extras = { title: null, use_free_run_when_available: true, colour: 'red' };
    const { session_id } = await product.research({
      prompt: `${PROMPT}\0`,
      budget: 0.05,
      file_ids,
      use_web: false,
      ...extras,
    });
    const { claims } = await product.call('get_claims', { session_id });
    expect(claims[0].evidence).toMatchObject([{ url: 'file:notes/bridge.md', quote: QUOTE, location: 'line 1' }]);
  });
});

describe('a session that has no search and no files', () => {
  it('fails with the reason', async () => {
    const state = await product.research({ prompt: PROMPT, budget: 0.2 });
    expect(state).toMatchObject({ ok: false, completion_state: 'failed', mcp_next_action: 'follow_blocking_alert' });
    const refused = await product.call('get_output', { session_id: state.session_id });
    expect(refused).toMatchObject({
      code: 'SESSION_FAILED',
      message: expect.stringContaining(state.alerts[0].message),
    });
  });
});

describe('a path that a caller names', () => {
  it('is never read', async () => {
    const path = join(emptyHome(), 'private.md');
    writeFileSync(path, 'The Harwick Bridge was designed by a secret committee of nine.');
    const before = await sessionCount();
    const codeFor = async (args) => (await product.call('start_report', { prompt: PROMPT, ...args })).code;
    expect(await codeFor({ file_ids: [path] })).toBe('FILE_NOT_FOUND');
    expect(await codeFor({ start_urls: [path] })).toBe('VALIDATION_ERROR');
    expect(await codeFor({ start_urls: [pathToFileURL(path).href] })).toBe('VALIDATION_ERROR');
    expect(await product.route('POST', '/files/upload', { local_path: path })).toMatchObject({ status: 400 });
    expect(await sessionCount()).toBe(before);

    const { file_id } = (await product.upload(path, QUOTE)).data;
    const { session_id } = await product.research({
      prompt: PROMPT,
      file_ids: [file_id],
      use_web: false,
      local_path: path,
    });
    const pack = JSON.stringify(await product.call('get_evidence_pack', { session_id }));
    expect(pack).toContain(QUOTE);
    expect(pack).not.toContain('committee');
  });
});
