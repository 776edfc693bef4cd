/** A statement to run, or the order to shut down. The thread answers each in turn, and its start as well. */
export type Request = { sql: string; parameters: readonly unknown[] } | 'close';

export interface Rows {
  command: string;
  rowCount: number;
  rows: Record<string, unknown>[];
}

/** An error loses its fields between threads, so those that `pg` would give are sent as data. */
export type Reply =
  Rows | { panic: string } | { failure: { message: string; code?: string; constraint?: string; detail?: string } };
