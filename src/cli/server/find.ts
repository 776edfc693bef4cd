import { randomUUID } from 'node:crypto';
import { WebhoundError } from '../../errors.ts';
import { proofOf, readServerFile, type ServerFile } from '../../server-file.ts';
import type { Settings } from '../../settings.ts';

const HEALTH_TIMEOUT_MS = 5_000;

export type Sighting =
  | { kind: 'ours'; server: ServerFile }
  | { kind: 'absent' }
  /** Something holds the port but gives no answer yet, as a server does while it starts or stops. */
  | { kind: 'silent'; port: number }
  | { kind: 'other_webhound'; port: number }
  | { kind: 'stranger'; port: number };

export const originOf = (port: number): string => `http://127.0.0.1:${port}`;

/** Looks for the server that owns the data folder: on the port that it wrote down, then on the configured one. */
export async function findServer({ home, port }: Settings): Promise<Sighting> {
  const recorded = readServerFile(home);
  if (recorded && recorded.port !== port) {
    const sighting = await probe(home, recorded.port);
    if (sighting.kind === 'ours' || (sighting.kind === 'silent' && isAlive(recorded.pid))) return sighting;
  }
  return probe(home, port);
}

/** Anyone on this machine can listen on a port, so a server must show that it knows the token before it is sent. */
async function probe(home: string, port: number): Promise<Sighting> {
  const challenge = randomUUID();
  const before = readServerFile(home);
  let proof: unknown;
  try {
    const response = await fetch(`${originOf(port)}/api/v2/health?challenge=${challenge}`, {
      redirect: 'manual',
      signal: AbortSignal.timeout(HEALTH_TIMEOUT_MS),
    });
    if (response.status === 503) return { kind: 'silent', port };
    const body = await response.json();
    proof = body?.proof ?? body?.data?.proof;
  } catch (error) {
    return readFailure(error, port);
  }
  if (typeof proof !== 'string') return { kind: 'stranger', port };
  // A server that started or stopped during the request is in only one of the two readings.
  const server = [readServerFile(home), before].find(
    (it) => it?.port === port && proofOf(it.token, challenge) === proof,
  );
  return server ? { kind: 'ours', server } : { kind: 'other_webhound', port };
}

function readFailure(error: unknown, port: number): Sighting {
  if (error instanceof SyntaxError) return { kind: 'stranger', port };
  const cause: NodeJS.ErrnoException | undefined =
    error instanceof Error && error.cause instanceof Error ? error.cause : undefined;
  if (cause?.code === 'ECONNREFUSED') return { kind: 'absent' };
  if (cause?.name === 'HTTPParserError') return { kind: 'stranger', port };
  if (cause?.message === 'bad port') {
    throw new WebhoundError('INVALID_SETTING', `Browsers and editors refuse to connect to port ${port}.`, {
      nextAction: 'Set WEBHOUND_PORT to another one.',
    });
  }
  return { kind: 'silent', port };
}

export function portTaken({ kind, port }: Extract<Sighting, { port: number }>, home: string): WebhoundError {
  const recorded = readServerFile(home);
  if (kind === 'silent' && recorded?.port === port && isAlive(recorded.pid)) {
    return new WebhoundError('SERVER_NOT_ANSWERING', `The server on port ${port} does not answer.`, {
      nextAction: `Try again, or end it (process ${recorded.pid}): its sessions go on at the next start.`,
    });
  }
  if (kind === 'other_webhound') {
    return new WebhoundError('PORT_IN_USE', `Port ${port} is in use by a Webhound whose data folder is not ${home}.`, {
      nextAction: "Set WEBHOUND_HOME to that server's folder, or WEBHOUND_PORT to a free port.",
    });
  }
  return new WebhoundError('PORT_IN_USE', `Port ${port} is in use by another program.`, {
    nextAction: 'Stop that program, or set WEBHOUND_PORT to a free port.',
  });
}

export function isAlive(pid: number): boolean {
  try {
    // Signal 0 only asks. Another user's process is refused, and cannot be our server.
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
