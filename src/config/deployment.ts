import * as parsers from './parsers.ts';

const slotCount: parsers.Parser<number> = {
  expected: 'a whole number from 0 to 999',
  parse: (text) => (/^\d{1,3}$/.test(text) ? Number(text) : undefined),
};

const longToken: parsers.Parser<string> = {
  expected: 'at least 16 characters, with no spaces or quotes',
  parse: (text) => (text.length >= 16 ? parsers.apiKey.parse(text) : undefined),
};

/** The definitions for running in containers and as several processes. */
export const DEPLOYMENT = {
  listenOn: {
    name: 'WEBHOUND_LISTEN',
    meaning: '`0.0.0.0` or `::` takes connections from other machines too, as [a container](teams.md) must',
    // Each of them includes 127.0.0.1, where commands look for the server.
    parser: parsers.choice('127.0.0.1', '0.0.0.0', '::'),
    default: '127.0.0.1',
    needsRestart: true,
  },
  slots: {
    name: 'WEBHOUND_SLOTS',
    meaning: 'How many sessions this process works on at once. `0` leaves them to [workers](teams.md#workers)',
    parser: slotCount,
    default: '8',
    needsRestart: true,
  },
  metricsToken: {
    name: 'WEBHOUND_METRICS_TOKEN',
    meaning: 'The Bearer token that may read [`/metrics`](teams.md#metrics). Without it, nobody may',
    parser: longToken,
    secret: 'whole',
    needsRestart: true,
  },
} as const;
