import { generateKeyPairSync } from 'node:crypto';
import type { JWK } from 'oidc-provider';
import { InvalidTarget } from 'oidc-provider/lib/helpers/errors.js';
import { Provider } from 'oidc-provider/lib/provider.js';
import type { Database } from '../../store/store.ts';
import { cookieName } from '../cookies.ts';
import { ALL_SCOPES } from '../scopes.ts';
import { newSecret, serverSecret } from '../secrets.ts';
import { findUser } from '../users.ts';
import { CLIENT_AUTH_METHODS, ROUTES } from './metadata.ts';
import { recordAdapter } from './records.ts';

const HOUR = 3600;
const DAY = 24 * HOUR;

/** Draws an OAuth error that cannot be sent back to the client. */
export type ErrorPage = (error: string, description: string | undefined) => Promise<Response>;

export async function createProvider(db: Database, issuer: string, errorPage: ErrorPage): Promise<Provider> {
  const { cookieKey, signingKey } = await loadKeys(db);
  const provider = new Provider(issuer, {
    adapter: (kind) => recordAdapter(db, kind),
    jwks: { keys: [signingKey] },
    cookies: {
      keys: [cookieKey],
      names: {
        session: cookieName(issuer, 'oauth'),
        interaction: cookieName(issuer, 'consent'),
        resume: cookieName(issuer, 'resume'),
      },
      long: { httpOnly: true, sameSite: 'lax', path: ROUTES.authorization },
    },
    routes: ROUTES,
    responseTypes: ['code'],
    clientAuthMethods: CLIENT_AUTH_METHODS,
    clientDefaults: { id_token_signed_response_alg: 'ES256' },
    extraClientMetadata: { properties: ['default_scope'] },
    pkce: { required: () => true },
    features: {
      devInteractions: { enabled: false },
      dPoP: { enabled: false },
      pushedAuthorizationRequests: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      userinfo: { enabled: false },
      registration: { enabled: true, issueRegistrationAccessToken: false },
      revocation: { enabled: true, allowedPolicy: (_context, client, token) => token.clientId === client.clientId },
      resourceIndicators: {
        defaultResource: () => issuer,
        getResourceServerInfo(_context, resource) {
          if (resource !== issuer) throw new InvalidTarget(`the resource must be ${issuer}/mcp, spelled that way`);
          return { scope: ALL_SCOPES.join(' '), accessTokenFormat: 'opaque' };
        },
      },
    },
    ttl: {
      AuthorizationCode: 300,
      Interaction: HOUR,
      Session: HOUR,
      AccessToken: 8 * HOUR,
      RefreshToken: 90 * DAY,
      Grant: 365 * DAY,
    },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    // Tokens are won by proof, never by cookie, so a page on any origin may ask.
    clientBasedCORS: () => true,
    interactions: { url: (_context, interaction) => `/consent/${interaction.uid}` },
    findAccount: async (_context, id) => (await findUser(db, id)) && { accountId: id, claims: () => ({ sub: id }) },
    async renderError(context, { error, error_description }) {
      const page = await errorPage(error, error_description);
      context.set(Object.fromEntries(page.headers));
      context.body = await page.text();
    },
  });
  provider.proxy = true;
  return provider;
}

async function loadKeys(db: Database): Promise<{ cookieKey: string; signingKey: JWK }> {
  const signingKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' });
  return JSON.parse(await serverSecret(db, 'oauth', JSON.stringify({ cookieKey: newSecret(), signingKey })));
}
