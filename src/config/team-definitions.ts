import type { Definition } from './definitions.ts';
import * as parsers from './parsers.ts';

/** The settings for a server with several users. */
export const TEAM_DEFINITIONS = {
  newUserCredits: {
    name: 'WEBHOUND_NEW_USER_CREDITS',
    meaning: 'The credits, in dollars, that a new [user](users.md) starts with',
    parser: parsers.dollarsAsMicros,
    default: '0',
  },
  trustedProxies: {
    name: 'WEBHOUND_TRUSTED_PROXIES',
    meaning: 'The [proxies](limits.md#behind-a-proxy) whose `X-Forwarded-For` is believed, or `none`',
    parser: parsers.addressRanges,
    default: '127.0.0.1,::1',
  },
  requestsPerMinute: {
    name: 'WEBHOUND_REQUESTS_PER_MINUTE',
    meaning: 'The most requests that one user may make in a minute, to all servers together',
    parser: parsers.requestCount,
    default: '60000',
  },
  oidcIssuer: {
    name: 'WEBHOUND_OIDC_ISSUER',
    meaning: "The issuer address of your [company's OpenID provider](users.md#your-companys-provider)",
    parser: parsers.secureAddress('href'),
    needsRestart: true,
  },
  oidcClientId: {
    name: 'WEBHOUND_OIDC_CLIENT_ID',
    meaning: "Webhound's client id there",
    parser: parsers.anyText,
    needsRestart: true,
  },
  oidcClientSecret: {
    name: 'WEBHOUND_OIDC_CLIENT_SECRET',
    meaning: "That client's secret",
    parser: parsers.anyText,
    secret: 'whole',
    needsRestart: true,
  },
  oidcDomains: {
    name: 'WEBHOUND_OIDC_DOMAINS',
    meaning: 'Email domains whose people may sign in through it uninvited',
    parser: parsers.lowerCaseList,
    default: '',
  },
  oidcTrustEmail: {
    name: 'WEBHOUND_OIDC_TRUST_EMAIL',
    meaning: '`on` believes its email addresses although it does not mark them as verified',
    parser: parsers.onOrOff,
    default: 'off',
  },
} satisfies Record<string, Definition>;
