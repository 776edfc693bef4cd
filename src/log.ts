import { destination, type Logger, pino } from 'pino';
import { messageOf, WebhoundError } from './errors.ts';

export type Log = Logger;

/** Logs go to stderr, as stdout carries reports and protocol messages. Log ids, never prompts or credentials. */
export function createLog(level: string): Log {
  return pino({ level, base: undefined, serializers: { err: describeError } }, destination({ fd: 2, sync: true }));
}

/** Pino's own serializer copies every property, and database errors carry the values of their query. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const isOutage = error instanceof WebhoundError && error.code === 'DATABASE_UNAVAILABLE';
  // Other causes may quote a provider's reply.
  const cause = isOutage ? messageOf(error.cause) : undefined;
  return { type: error.name, message: error.message, cause, stack: error.stack };
}
