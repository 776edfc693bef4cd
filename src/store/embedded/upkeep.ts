import type { OnError, Pool } from '../pool.ts';

const CHECK_EVERY_MS = 60_000;
const TIDY_AFTER_BYTES = 16 * 2 ** 20;

/**
 * PGlite has no autovacuum and no checkpointer, so tables and the log would only grow. This tidies a minute after
 * the start, and then whenever enough has been written. Gives the function that ends it.
 */
export function scheduleUpkeep(pool: Pool, onError: OnError): () => Promise<void> {
  let tidyAt = Number.NEGATIVE_INFINITY;
  let latest = Promise.resolve();

  async function logPosition(): Promise<number> {
    const { rows } = await pool.executeSql("select (pg_current_wal_lsn() - '0/0')::bigint as bytes");
    return Number(rows[0]?.bytes);
  }

  async function tidy(): Promise<void> {
    if ((await logPosition()) - tidyAt < TIDY_AFTER_BYTES) return;
    const { rows } = await pool.executeSql(
      `select oid::regclass::text as name from pg_class
       where relkind = 'r' and relnamespace::regnamespace::text in ('public', 'pgboss')`,
    );
    // A table at a time, so that other queries get their turns in between.
    for (const { name } of rows) await pool.executeSql(`vacuum analyze ${name}`);
    await pool.executeSql('checkpoint');
    tidyAt = await logPosition();
  }

  const timer = setInterval(() => {
    latest = latest.then(tidy).catch(onError);
  }, CHECK_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    return latest;
  };
}
