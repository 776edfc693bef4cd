import { afterAll, describe, expect, test } from 'vitest';
import { CALLBACK, fakeBrowser, register, registerClient } from '../../support/oauth.ts';
import { startServer } from '../server.ts';

const BOTH_SCOPES = 'webhound:api webhound:mcp';
const server = await startServer();
afterAll(() => server.close());

const getJson = async (path) => (await fetch(server.url + path, { redirect: 'error' })).json();

async function signIn({ registration, authorize, token } = {}) {
  const client = await registerClient(server.url, registration);
  const redirect = await server.allow(client.authorizeUrl(authorize));
  const tokens = await client.exchange(redirect, token);
  expect(await server.accepts(tokens.access_token)).toBe(true);
  return { client, redirect, tokens };
}

async function attempt(fields) {
  const client = await registerClient(server.url);
  return fakeBrowser().visit(client.authorizeUrl(fields));
}

describe('discovery', () => {
  test('spells the issuer one way everywhere, as a bare origin', async () => {
    const resource = await getJson('/.well-known/oauth-protected-resource/mcp');
    const { issuer } = await getJson('/.well-known/oauth-authorization-server');
    const allowed = (await signIn()).redirect.searchParams.get('iss');
    const refused = (await attempt({ code_challenge: undefined })).redirect.searchParams.get('iss');
    expect([...resource.authorization_servers, issuer, allowed, refused]).toEqual(Array(4).fill(server.url));
  });

  test('offers PKCE, registration and refresh, and no client metadata documents', async () => {
    const metadata = await getJson('/.well-known/oauth-authorization-server');
    expect(metadata).toMatchObject({
      code_challenge_methods_supported: ['S256'],
      registration_endpoint: `${server.url}/oauth/register`,
      scopes_supported: ['webhound:api', 'webhound:mcp', 'webhound:read', 'offline_access'],
    });
    expect(metadata).not.toHaveProperty('client_id_metadata_document_supported');
  });

  test.each(['', '/mcp', '/api/v2/mcp', '/mcp?toolsets=web,memory'])('describes and grants %j', async (path) => {
    const resource = server.url + path;
    expect(await getJson(`/.well-known/oauth-protected-resource${path}`)).toMatchObject({
      resource,
      scopes_supported: ['webhound:api', 'webhound:mcp'],
    });
    await signIn({ authorize: { resource }, token: { resource } });
  });

  test.each([
    ['POST', '/mcp'],
    ['GET', '/mcp'],
    ['DELETE', '/api/v2/mcp'],
    ['POST', '/mcp?toolsets=web'],
  ])('begins with a challenge to %s %s', async (method, path) => {
    const response = await fetch(server.url + path, { method });
    expect(response.status).toBe(401);
    expect(response.headers.get('www-authenticate')).toBe(
      `Bearer resource_metadata="${server.url}/.well-known/oauth-protected-resource${path}", scope="${BOTH_SCOPES}"`,
    );
  });
});

describe('a callback', () => {
  const cursor = [
    'http://localhost:8787/callback',
    'cursor://anysphere.cursor-mcp/oauth/callback',
    'https://www.cursor.com/agents/mcp/oauth/callback',
  ];
  const vscode = ['https://vscode.dev/redirect', 'http://127.0.0.1/', 'http://127.0.0.1:33418/'];
  const claude = ['https://claude.ai/api/mcp/auth_callback', 'claude://claude.ai/mcp-auth-callback/sdk'];

  test.each([
    ['http://localhost:51000/callback', ['http://localhost/callback']],
    ['http://localhost:51000/oauth/callback', ['http://localhost:3000/oauth/callback']],
    ['http://[::1]:51000/callback', ['http://[::1]/callback']],
    ['http://127.0.0.1:51000/', vscode],
    ...cursor.map((uri) => [uri, cursor]),
    ...claude.map((uri) => [uri, claude]),
  ])('at %s is answered, with any port on loopback', async (redirect_uri, redirect_uris) => {
    const registration = { redirect_uris, application_type: 'web' };
    const { redirect } = await signIn({ registration, authorize: { redirect_uri } });
    expect(redirect.href.split('?')[0]).toBe(redirect_uri);
    expect(redirect.searchParams.get('state')).toBe('the state');
  });

  test.each([
    'http://other.example/callback',
    'http://localhost.other.example/callback',
    'https://editor.example@other.example/',
    'https://editor.example/#fragment',
    'cursor://other/callback',
    'javascript:alert(1)',
    'not an address',
  ])('at %s is never registered, and does not spoil the others', async (uri) => {
    expect(await register(server.url, { redirect_uris: [uri] })).toMatchObject({ error: 'invalid_redirect_uri' });
    expect(await register(server.url, { redirect_uris: [uri, CALLBACK] })).toMatchObject({ redirect_uris: [CALLBACK] });
  });

  test.each(['http://127.0.0.1:50123/other', 'https://other.example/callback'])(
    'at %s, which the client did not register, gets a page and no redirect',
    async (redirect_uri) => {
      const page = await attempt({ redirect_uri });
      expect([page.status, page.redirect]).toEqual([400, undefined]);
      expect(page.html).toContain('did not register');
    },
  );
});

describe('registration', () => {
  test.each(['', '{', '[]', 'null', '{"redirect_uris":"x"}', '{"redirect_uris":[]}'])('refuses %j', async (body) => {
    expect(await register(server.url, body)).toMatchObject({ status: 400, error_description: expect.any(String) });
  });

  test('refuses a body that is too large', async () => {
    const metadata = { redirect_uris: [CALLBACK], client_name: 'x'.repeat(40_000) };
    expect(await register(server.url, metadata)).toMatchObject({ status: 413 });
  });

  test('keeps no address that the server would have to fetch', async () => {
    const address = `${server.url}/fetched`;
    const metadata = { jwks_uri: address, sector_identifier_uri: address, logo_uri: address };
    expect(JSON.stringify((await registerClient(server.url, metadata)).registration)).not.toContain('fetched');
  });

  test('gives a secret to a client that wants one, and then demands it', async () => {
    const client = await registerClient(server.url, { token_endpoint_auth_method: 'client_secret_post' });
    const redirect = await server.allow(client.authorizeUrl());
    expect(await client.exchange(redirect)).toMatchObject({ error: 'invalid_client' });
    const { client_secret } = client.registration;
    expect(await client.exchange(redirect, { client_secret })).toMatchObject({ status: 200 });
  });
});

describe('an authorization request', () => {
  const openid = 'openid email offline_access';

  test.each([
    ['scopes that were not registered', undefined, { scope: `${BOTH_SCOPES} offline_access`, prompt: 'consent' }],
    ['more scopes than were registered', 'webhound:mcp', {}],
    ['only scopes that we do not have', openid, { scope: openid, nonce: 'n' }],
    ['neither scope nor resource', undefined, { scope: undefined, resource: undefined }],
    ['an empty scope and resource', '', { scope: '', resource: '' }],
  ])('with %s is granted, and can be refreshed in the same words', async (_case, scope, authorize) => {
    const token = { resource: `${server.url}/api/v2/mcp` };
    const { client, tokens } = await signIn({ registration: { scope }, authorize, token });
    expect(tokens.scope).toBe(BOTH_SCOPES);
    expect(await client.refresh(tokens.refresh_token, { scope: authorize.scope })).toMatchObject({
      scope: BOTH_SCOPES,
    });
  });

  test('may carry its callback without percent-encoding', async () => {
    const client = await registerClient(server.url);
    const redirect = await server.allow(`${client.authorizeUrl({ redirect_uri: undefined })}&redirect_uri=${CALLBACK}`);
    expect(await client.exchange(redirect)).toMatchObject({ status: 200 });
  });

  test.each([
    [{ code_challenge: undefined, code_challenge_method: undefined }, 'invalid_request'],
    [{ code_challenge_method: 'plain' }, 'invalid_request'],
    [{ response_type: 'token' }, 'unsupported_response_type'],
    [{ resource: 'https://other.example/mcp' }, 'invalid_target'],
  ])('with %o is sent back as %s', async (fields, error) => {
    const { redirect } = await attempt(fields);
    expect(redirect.href).toContain(`error=${error}`);
    expect(redirect.searchParams.has('code')).toBe(false);
  });

  test.each(['forgotten', 'a\0b'])('from the unknown client %j gets a page that says how to recover', async (id) => {
    const page = await attempt({ client_id: id });
    expect(page.status).toBe(400);
    expect(page.html).toMatch(/clear its saved authentication.*invalid_client/s);
    expect(page.headers.get('content-security-policy')).toContain("default-src 'none'");
  });
});
