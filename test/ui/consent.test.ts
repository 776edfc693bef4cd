import { parseHTML } from 'linkedom';
import { afterAll, describe, expect, test } from 'vitest';
import { startServer } from '../accounts/server.ts';
import { fakeBrowser, registerClient } from '../support/oauth.ts';

const server = await startServer();
afterAll(() => server.close());

async function signedInBrowser() {
  const browser = fakeBrowser();
  await browser.visit((await server.invite()).url);
  return browser;
}

async function openConsent(browser, registration, request) {
  const client = await registerClient(server.url, registration);
  const page = await browser.visit(client.authorizeUrl(request));
  return { client, page, document: parseHTML(page.html).document };
}

const isSignedIn = async (browser) => (await browser.visit(server.url)).url.pathname === '/';

describe('consent', () => {
  test('names the client and its callback, and takes one click in a signed-in browser', async () => {
    const browser = await signedInBrowser();
    const { client, page, document } = await openConsent(browser);
    expect(document.querySelector('main').textContent).toMatch(/Test Editor.*127\.0\.0\.1:50123, a program/s);
    expect(document.querySelector('input')).toBeNull();
    const { redirect } = await browser.submit(page.url, { decision: 'allow' });
    expect(await server.accepts((await client.exchange(redirect)).access_token)).toBe(true);
  });

  test('says when the answer would go to a web site', async () => {
    const uri = 'https://editor.example/callback';
    const { document } = await openConsent(fakeBrowser(), { redirect_uris: [uri] }, { redirect_uri: uri });
    expect(document.querySelector('dl').textContent).toContain('editor.example, a site on the web');
  });

  test('is not given from loopback alone, and goes on with the same request after a wrong code', async () => {
    const browser = fakeBrowser();
    const { page } = await openConsent(browser);
    expect((await browser.submit(page.url, { decision: 'allow' })).html).toContain('name="code"');
    const wrong = await browser.submit(page.url, { decision: 'allow', code: 'BBBB-BBBB' });
    expect(wrong).toMatchObject({ status: 403, html: expect.stringContaining('That code is wrong') });
    const { redirect } = await browser.submit(page.url, { decision: 'allow', code: (await server.invite()).code });
    expect(redirect.searchParams.has('code')).toBe(true);
    expect(await isSignedIn(browser)).toBe(true);
  });

  test('needs no code once the browser was signed in from another tab', async () => {
    const browser = fakeBrowser();
    const { page } = await openConsent(browser);
    await browser.visit((await server.invite()).url);
    const { redirect } = await browser.submit(page.url, { decision: 'allow', code: '' });
    expect(redirect.searchParams.has('code')).toBe(true);
  });

  test('can be denied without signing in', async () => {
    const browser = fakeBrowser();
    const { redirect } = await browser.submit((await openConsent(browser)).page.url, { decision: 'deny' });
    expect(Object.fromEntries(redirect.searchParams)).toMatchObject({ error: 'access_denied', state: 'the state' });
    expect(redirect.searchParams.has('code')).toBe(false);
  });

  test('is asked every time, and needs a code again after signing out', async () => {
    const browser = await signedInBrowser();
    const { client, page } = await openConsent(browser);
    await browser.submit(page.url, { decision: 'allow' });
    expect((await browser.submit(page.url, { decision: 'allow' })).html).toContain('start its sign-in again');
    expect((await browser.visit(client.authorizeUrl({ prompt: 'none' }))).html).toContain('Allow');
    await browser.submit(`${server.url}/sign-out`, {});
    expect((await browser.visit(client.authorizeUrl())).html).toContain('name="code"');
  });

  test('cannot be skipped by going straight to the next step', async () => {
    const browser = await signedInBrowser();
    const { page } = await openConsent(browser);
    const skipped = await browser.visit(page.url.href.replace('/consent/', '/oauth/authorize/'));
    expect([skipped.redirect, skipped.html]).toEqual([undefined, expect.stringContaining('Allow')]);
  });

  test('cannot be given to a request that another browser began', async () => {
    const { page } = await openConsent(fakeBrowser());
    const answer = await (await signedInBrowser()).submit(page.url, { decision: 'allow' });
    expect(answer).toMatchObject({ status: 400, html: expect.stringContaining('another browser') });
  });

  test.each([{ origin: 'https://other.example' }, { origin: 'http://127.0.0.1:1' }, { origin: 'null' }, {}])(
    'is refused when posted with the headers %o',
    async (headers) => {
      const browser = await signedInBrowser();
      const { page } = await openConsent(browser);
      expect((await browser.submit(page.url, { decision: 'allow' }, headers)).status).toBe(403);
    },
  );

  test("keeps markup in a client's name as text, and drops what could disguise it", async () => {
    const name = '</title><script>alert(1)</script><a href="x">&amp;';
    const { document } = await openConsent(fakeBrowser(), { client_name: `\u202E${name}\0\n` });
    expect(document.querySelector('h1').textContent).toBe(`Connect ${name}?`);
    expect(document.querySelector('script, main a')).toBeNull();
  });

  test('cannot be framed or run scripts, and alone lets its form lead off this server', async () => {
    const browser = fakeBrowser();
    const consent = (await openConsent(browser)).page.headers.get('content-security-policy');
    const signIn = (await browser.visit(`${server.url}/sign-in`)).headers.get('content-security-policy');
    expect(consent).toMatch(/^default-src 'none';.*frame-ancestors 'none'$/);
    expect(signIn).toBe(`${consent}; form-action 'self'`);
  });
});

describe('signing in', () => {
  test('by link sets a cookie that is named for the port and hidden from scripts', async () => {
    const response = await fetch((await server.invite('/session/1')).url, { redirect: 'manual' });
    expect(response.headers.get('location')).toBe('/session/1');
    const cookie = new RegExp(`^webhound_${new URL(server.url).port}_session=.*; HttpOnly; SameSite=Lax$`);
    expect(response.headers.get('set-cookie')).toMatch(cookie);
  });

  test('by a used link asks for a code, unless the browser is signed in', async () => {
    const [{ url }, first, second] = [await server.invite(), fakeBrowser(), fakeBrowser()];
    await first.visit(url);
    expect((await first.visit(url)).url.pathname).toBe('/');
    expect((await second.visit(url)).html).toMatch(/already used.*name="code"/s);
    expect(await isSignedIn(second)).toBe(false);
  });

  test.each([
    ['/?page=2', '/?page=2'],
    ['//other.example/', '/'],
  ])('by code with next=%s leads to %s', async (next, path) => {
    const page = await fakeBrowser().submit(`${server.url}/sign-in`, { next, code: (await server.invite()).code });
    expect([page.url.href, page.status]).toEqual([server.url + path, 200]);
  });

  test('ends on the server when the user signs out', async () => {
    const [browser, copy] = [await signedInBrowser(), fakeBrowser()];
    for (const [name, cookie] of browser.cookies) copy.cookies.set(name, cookie);
    expect(await isSignedIn(copy)).toBe(true);
    await browser.submit(`${server.url}/sign-out`, {});
    expect(await isSignedIn(copy)).toBe(false);
  });

  test('moves a browser from localhost to the spelling that has its cookie', async () => {
    const page = await fakeBrowser().visit(`${server.url.replace('127.0.0.1', 'localhost')}/sign-in?next=/a`);
    expect(page.redirect.href).toBe(`${server.url}/sign-in?next=/a`);
  });

  test('refuses an oversized form', async () => {
    expect((await fakeBrowser().submit(`${server.url}/sign-in`, { code: 'x'.repeat(20_000) })).status).toBe(413);
  });
});
