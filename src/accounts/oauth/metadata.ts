import { ALL_SCOPES, FULL_SCOPES } from '../scopes.ts';

export const ROUTES = {
  authorization: '/oauth/authorize',
  token: '/oauth/token',
  registration: '/oauth/register',
  revocation: '/oauth/revoke',
};

export const CLIENT_AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'] as const;
export const GRANT_TYPES = ['authorization_code', 'refresh_token'];

const RESOURCE_PATHS = ['', '/mcp', '/api/v2/mcp'];
const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';
const SERVER_METADATA = '/.well-known/oauth-authorization-server';

const isResourcePath = (path: string): boolean => RESOURCE_PATHS.includes(path.replace(/\/$/, ''));

/** Whether `resource` names this server or one of its MCP addresses, with any query string. */
export function isOurResource(issuer: string, resource: string): boolean {
  if (!URL.canParse(resource)) return false;
  const { origin, pathname, hash } = new URL(resource);
  return origin === issuer && isResourcePath(pathname) && !hash;
}

export const isMetadataPath = (path: string): boolean =>
  path === SERVER_METADATA ||
  (path.startsWith(RESOURCE_METADATA) && isResourcePath(path.slice(RESOURCE_METADATA.length)));

export function metadataAt(issuer: string, { pathname, search }: URL): object {
  if (pathname === SERVER_METADATA) return serverMetadata(issuer);
  return {
    // Strict clients compare this with the address they were given, character by character.
    resource: issuer + pathname.slice(RESOURCE_METADATA.length) + search,
    resource_name: 'Webhound',
    authorization_servers: [issuer],
    scopes_supported: FULL_SCOPES,
    bearer_methods_supported: ['header'],
  };
}

export function challengeFor(issuer: string, resourcePath: string): string {
  const { pathname, search } = new URL(issuer + resourcePath);
  // A backslash is the one character that a URL may keep and a quoted header value may not.
  const resource = isResourcePath(pathname) && pathname !== '/' ? pathname + search.replaceAll('\\', '%5C') : '';
  return `Bearer resource_metadata="${issuer}${RESOURCE_METADATA}${resource}", scope="${FULL_SCOPES.join(' ')}"`;
}

/** The provider's own document would also promise OpenID Connect, which we do not offer. */
const serverMetadata = (issuer: string): object => ({
  issuer,
  authorization_endpoint: issuer + ROUTES.authorization,
  token_endpoint: issuer + ROUTES.token,
  registration_endpoint: issuer + ROUTES.registration,
  revocation_endpoint: issuer + ROUTES.revocation,
  scopes_supported: [...ALL_SCOPES, 'offline_access'],
  response_types_supported: ['code'],
  response_modes_supported: ['query'],
  grant_types_supported: GRANT_TYPES,
  token_endpoint_auth_methods_supported: CLIENT_AUTH_METHODS,
  revocation_endpoint_auth_methods_supported: CLIENT_AUTH_METHODS,
  code_challenge_methods_supported: ['S256'],
  authorization_response_iss_parameter_supported: true,
});
