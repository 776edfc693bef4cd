import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { WebhoundError } from './errors.ts';

export const DEFAULT_PORT = 4680;

export type Environment = Record<string, string | undefined>;

export interface Settings {
  /** The data folder. */
  home: string;
  port: number;
  /** The origin that clients use, with no trailing slash. It is also the OAuth issuer. */
  publicUrl: string;
  databaseUrl: string | undefined;
  /** The only search backends to use. Undefined means every one that is available. */
  searchBackends: string[] | undefined;
  searxngUrl: string | undefined;
  /** Hosts or CIDR ranges that may be read although they are private. */
  allowHosts: string[];
  publicWeb: boolean;
  /** An email address or URL for the User-Agent, at which sites can reach the operator. */
  contact: string | undefined;
  proxy: { http: string | undefined; https: string | undefined; bypass: string | undefined };
  /** How long a session waits out a block or an outage before it assembles what it has. */
  patienceMs: number;
  logLevel: string;
}

export function readSettings(env: Environment = process.env): Settings {
  const port = readNumber(env, 'WEBHOUND_PORT', DEFAULT_PORT);
  if (!Number.isInteger(port) || port < 1 || port > 65535) throw invalid('WEBHOUND_PORT', 'a port from 1 to 65535');
  return {
    home: resolve(env.WEBHOUND_HOME || defaultHome(env)),
    port,
    publicUrl: readUrl(env, 'WEBHOUND_PUBLIC_URL')?.origin ?? `http://127.0.0.1:${port}`,
    databaseUrl: env.DATABASE_URL || undefined,
    searchBackends: env.WEBHOUND_SEARCH ? splitList(env.WEBHOUND_SEARCH.toLowerCase()) : undefined,
    searxngUrl: readUrl(env, 'SEARXNG_URL')?.href,
    allowHosts: splitList(env.WEBHOUND_ALLOW_HOSTS ?? ''),
    publicWeb: readSwitch(env, 'WEBHOUND_PUBLIC_WEB'),
    contact: env.WEBHOUND_CONTACT?.replace(/[^ -~]|[()]/g, '').trim() || undefined,
    proxy: {
      http: env.http_proxy || env.HTTP_PROXY || undefined,
      https: env.https_proxy || env.HTTPS_PROXY || undefined,
      bypass: env.no_proxy || env.NO_PROXY || undefined,
    },
    patienceMs: readNumber(env, 'WEBHOUND_PATIENCE_MINUTES', 90) * 60_000,
    logLevel: readChoice(env, 'WEBHOUND_LOG', ['info', 'debug', 'warn', 'error', 'silent']),
  };
}

function defaultHome(env: Environment): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'Webhound');
  if (process.platform === 'win32') return join(env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'Webhound');
  return join(env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'webhound');
}

const splitList = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

const invalid = (name: string, expected: string): WebhoundError =>
  new WebhoundError('INVALID_SETTING', `${name} must be ${expected}.`, { nextAction: 'Correct it or unset it.' });

function readNumber(env: Environment, name: string, fallback: number): number {
  const value = env[name]?.trim() ? Number(env[name]) : fallback;
  if (!Number.isFinite(value) || value < 0) throw invalid(name, 'a number that is not negative');
  return value;
}

/** The first choice is the default. */
function readChoice(env: Environment, name: string, choices: [string, ...string[]]): string {
  const value = env[name]?.trim().toLowerCase() || choices[0];
  if (!choices.includes(value)) throw invalid(name, `one of ${choices.join(', ')}`);
  return value;
}

const readSwitch = (env: Environment, name: string): boolean => readChoice(env, name, ['on', 'off']) === 'on';

function readUrl(env: Environment, name: string): URL | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  if (!URL.canParse(text) || !/^https?:\/\//i.test(text))
    throw invalid(name, 'an address that starts with http:// or https://');
  return new URL(text);
}
