import { createHash, randomBytes } from 'node:crypto';

/** A browser made of fetch. It keeps cookies, and follows redirects for as long as they stay on one origin. */
export function fakeBrowser() {
  const cookies = new Map();

  async function visit(address, request = {}) {
    const url = new URL(address);
    const sent = [...cookies].filter(([, { path }]) => url.pathname.startsWith(path));
    const cookie = sent.map(([name, { value }]) => `${name}=${value}`).join('; ');
    const headers = { accept: 'text/html', cookie, ...request.headers };
    const response = await fetch(url, { ...request, headers, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = line.match(/^([^=]+)=([^;]*)/);
      if (value) cookies.set(name, { value, path: line.match(/; path=([^;]+)/i)?.[1] ?? '/' });
      else cookies.delete(name);
    }
    const page = { url, status: response.status, headers: response.headers, html: await response.text() };
    if (!response.headers.has('location')) return page;
    const redirect = new URL(response.headers.get('location'), url);
    return redirect.origin === url.origin ? visit(redirect) : { ...page, redirect };
  }

  const submit = (address, fields, headers = { origin: new URL(address).origin }) =>
    visit(address, { method: 'POST', headers, body: new URLSearchParams(fields) });

  return { cookies, visit, submit };
}

/**
 * Plays a user who opens an authorize URL in a fresh browser, types a sign-in code and chooses Allow.
 * Returns the URL that the browser is sent to, without requesting it.
 */
export async function approve(authorizeUrl, signInCode) {
  const browser = fakeBrowser();
  const consent = await browser.visit(authorizeUrl);
  if (consent.status !== 200)
    throw new Error(`No consent page (${consent.status}): ${consent.redirect ?? consent.html}`);
  const answer = await browser.submit(consent.url, { decision: 'allow', code: signInCode });
  if (!answer.redirect) throw new Error(`Consent led to no redirect (${answer.status}): ${answer.html}`);
  return answer.redirect;
}

export const CALLBACK = 'http://127.0.0.1:50123/callback';

export async function register(server, metadata) {
  const response = await fetch(`${server}/oauth/register`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: typeof metadata === 'string' ? metadata : JSON.stringify(metadata),
  });
  return { status: response.status, ...(await response.json()) };
}

/** A registered client whose every parameter a test can change, or leave out by passing undefined. */
export async function registerClient(server, metadata = {}) {
  const registration = await register(server, {
    client_name: 'Test Editor',
    redirect_uris: [CALLBACK],
    token_endpoint_auth_method: 'none',
    ...metadata,
  });
  if (registration.status !== 201) throw new Error(`Registration failed: ${JSON.stringify(registration)}`);
  const verifier = randomBytes(32).toString('base64url');
  const parameters = (fields) =>
    new URLSearchParams(
      Object.entries({ client_id: registration.client_id, ...fields }).filter(([, value]) => value !== undefined),
    );
  const post = (path, fields) => fetch(server + path, { method: 'POST', body: parameters(fields) });
  async function token(fields) {
    const response = await post('/oauth/token', fields);
    return { status: response.status, ...(await response.json()) };
  }

  return {
    registration,
    authorizeUrl: (fields) =>
      `${server}/oauth/authorize?${parameters({
        response_type: 'code',
        redirect_uri: CALLBACK,
        state: 'the state',
        scope: 'webhound:api webhound:mcp',
        resource: `${server}/mcp`,
        code_challenge: createHash('sha256').update(verifier).digest('base64url'),
        code_challenge_method: 'S256',
        ...fields,
      })}`,
    exchange: (redirect, fields) =>
      token({
        grant_type: 'authorization_code',
        code: redirect.searchParams.get('code'),
        redirect_uri: redirect.href.split('?')[0],
        code_verifier: verifier,
        ...fields,
      }),
    refresh: (refresh_token, fields) => token({ grant_type: 'refresh_token', refresh_token, ...fields }),
    revoke: (value) => post('/oauth/revoke', { token: value }),
  };
}
