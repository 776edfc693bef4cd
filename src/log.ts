import { destination, type Logger, pino } from 'pino';

export type Log = Logger;

/** Logs go to stderr, as stdout carries reports and protocol messages. Log ids, never prompts or credentials. */
export function createLog(level: string): Log {
  return pino({ level, base: undefined, serializers: { err: describeError } }, destination({ fd: 2, sync: true }));
}

/** Pino's own serializer copies every property, and database errors carry the values of their query. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.name, message: error.message, stack: error.stack };
}
