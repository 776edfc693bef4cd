import pg from 'pg';
import { messageOf, WebhoundError } from '../errors.ts';
import type { OnError, Pool } from './pool.ts';

export async function connectToPostgres(url: string, onError: OnError): Promise<Pool> {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    connectionTimeoutMillis: 10_000,
    // A process that froze in a transaction must not hold its row locks against the others.
    idle_in_transaction_session_timeout: 30_000,
  });
  // A connection that drops emits an error, in use or idle, and one with no listener ends the process.
  pool.on('connect', (client) => client.on('error', onError));
  pool.on('error', () => {});

  try {
    await pool.query('select 1');
  } catch (cause) {
    await pool.end();
    const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    throw new WebhoundError('DATABASE_UNAVAILABLE', `The database in DATABASE_URL cannot be used: ${reason}.`, {
      status: 503,
      nextAction:
        'Start that server or correct the address, or run `webhound config unset DATABASE_URL` to use the built-in database.',
      cause,
    });
  }
  return {
    connect: () => pool.connect(),
    end: () => pool.end(),
    executeSql: async (text, values) => ({ rows: [await pool.query(text, values)].flat().flatMap(({ rows }) => rows) }),
  };
}
