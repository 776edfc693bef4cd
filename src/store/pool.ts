import type { PostgresPool } from 'kysely';

/** The part of `pg.Pool` that Kysely and pg-boss need. The embedded database has the same shape. */
export interface Pool extends PostgresPool {
  /** As `connect`, but ahead of those who wait, where the database has a single connection. */
  connectFirst?: PostgresPool['connect'];
  /** Takes several statements when there are no parameters, and gives the rows of all of them. */
  executeSql(text: string, values?: unknown[]): Promise<{ rows: Record<string, unknown>[] }>;
}

/** Told of failures in the background, where there is no caller to throw to. */
export type OnError = (error: unknown) => void;
