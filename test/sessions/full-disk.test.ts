import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { withDatabase } from '../../src/store/store.ts';
import { scratchDatabase } from '../support/database.ts';
import { startProduct } from '../support/product.ts';

test('a session that waits because the disk is full says so', async () => {
  const { home, databaseUrl } = await scratchDatabase();
  await withDatabase({ home, databaseUrl }, async (db) => {
    await sql`create function no_room() returns trigger language plpgsql as $$ begin
      raise 'could not extend file: No space left on device' using errcode = '53100'; end $$`.execute(db);
    await sql`create trigger no_room before insert on session_states execute function no_room()`.execute(db);
    // The tries never run out, so that the test need not catch a short wait.
    await sql`create function first_try() returns trigger language plpgsql as $$ begin
      new.tries := least(new.tries, 1); return new; end $$`.execute(db);
    await sql`create trigger first_try before update on sessions for each row execute function first_try()`.execute(db);
  });
  const product = await startProduct({ WEBHOUND_HOME: home, ...(databaseUrl && { DATABASE_URL: databaseUrl }) });
  try {
    const { file_id } = (await product.upload('bell.md', 'Ann rang the bell.')).data;
    const { session_id } = await product.call('start_report', { prompt: 'Who rang?', file_ids: [file_id] });
    const activity = async () => (await product.call('watch', { session_id })).activity;
    await expect
      .poll(activity)
      .toMatchObject({ phase: 'waiting', detail: expect.stringContaining('disk has no room') });
  } finally {
    await product.close();
  }
});
