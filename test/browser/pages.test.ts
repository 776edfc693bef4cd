import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../accounts/server.ts';
import { registerClient } from '../support/oauth.ts';
import { sendHtml, serve, startFakeWeb } from '../support/sites.ts';
import { expectAccessible } from './accessibility.ts';
import { launchChromium, photograph } from './chromium.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

const web = await startFakeWeb([
  {
    title: 'Skerrow Point lighthouse',
    text: [
      `The Skerrow Point lighthouse was built in 1871 by the engineer Alba Renwick ${MARKUP} on the northern reef.`,
      'The tower is 41 metres tall and is made of granite that was brought over from the mainland by barge.',
      'Its last keepers left in 1988, when the light was automated and the cottages were sold.',
    ].join('\n'),
  },
]);
const editor = await serve((_request, response) => sendHtml(response, '<h1>Back in the editor</h1>'));
const [browser, server] = await Promise.all([launchChromium(), startServer(web.env)]);
afterAll(() => Promise.all([browser, server, web, editor].map((part) => part.close())));

async function newPage() {
  const page = await browser.newPage({ viewport: { width: 900, height: 700 } });
  onTestFinished(() => page.close());
  return page;
}

async function signedInPage(next) {
  const page = await newPage();
  await page.goto((await server.invite(next)).url);
  return page;
}

async function askConsent(page, callback = `${editor.url}/callback`) {
  const client = await registerClient(server.url, { redirect_uris: [callback] });
  await page.goto(client.authorizeUrl({ redirect_uri: callback }));
  return client;
}

const press = (page, name) => page.getByRole('button', { name }).click();

async function landing(page) {
  await page.getByText('Back in the editor').waitFor();
  return new URL(page.url());
}

test('a signed-in user connects an editor with one click', async () => {
  const page = await signedInPage();
  await photograph(page, 'home-empty');
  const client = await askConsent(page);
  await photograph(page, 'consent');
  await expectAccessible(page);
  await press(page, 'Allow');
  expect(await server.accepts((await client.exchange(await landing(page))).access_token)).toBe(true);
});

test('another browser takes a short code, after a mistyped one, and goes on with the same request', async () => {
  const page = await newPage();
  const client = await askConsent(page);
  await page.getByRole('textbox').fill('oops');
  await press(page, 'Allow');
  expect(await page.getByRole('alert').textContent()).toContain('That code is wrong');
  await photograph(page, 'consent-code');
  await page.getByRole('textbox').fill((await server.invite()).code.toLowerCase());
  await page.keyboard.press('Enter');
  expect(await server.accepts((await client.exchange(await landing(page))).access_token)).toBe(true);
});

test('Deny tells the editor, with no code typed', async () => {
  const page = await newPage();
  await askConsent(page);
  await press(page, 'Deny');
  expect((await landing(page)).searchParams.get('error')).toBe('access_denied');
});

test("the page's policy lets Allow reach a callback that itself redirects to another origin", async () => {
  const relay = await serve((_request, response) => response.writeHead(302, { location: `${editor.url}/done` }).end());
  onTestFinished(relay.close);
  const page = await signedInPage();
  await askConsent(page, `http://localhost:${relay.port}/callback`);
  await press(page, 'Allow');
  expect((await landing(page)).pathname).toBe('/done');
  expect(relay.requests[0]).toMatch(/^\/callback\?code=/);
});

test('a page on another port can neither frame the consent page nor post to it', async () => {
  const page = await signedInPage();
  await askConsent(page);
  const consent = page.url();
  const form = `<form method="post" action="${consent}"><button name="decision" value="allow">Send</button></form>`;
  const other = await serve((_request, response) => sendHtml(response, `${form}<iframe src="${consent}"></iframe>`));
  onTestFinished(other.close);
  await page.goto(other.url);
  expect(await page.frameLocator('iframe').getByText('Test Editor').count()).toBe(0);
  await press(page, 'Send');
  expect(await page.getByRole('main').textContent()).toContain('not sent from a page of this server');
});

test('a forgotten client gets advice on a styled page', async () => {
  const page = await newPage();
  await page.goto(`${server.url}/oauth/authorize?client_id=forgotten`);
  await photograph(page, 'oauth-error');
  expect(await page.getByRole('main').textContent()).toContain('clear its saved authentication');
  expect(await page.locator('.card').evaluate((card) => getComputedStyle(card).borderTopWidth)).toBe('1px');
});

test("a session's link signs in, follows the work, and ends at the report", async () => {
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  web.setFault(() => held);
  onTestFinished(() => release());
  const prompt = 'Who built the Skerrow Point lighthouse, and how tall is it?';
  const { session_id: id } = await server.call('start_report', { prompt, budget: 0.5 });

  const page = await newPage();
  const blocked = [];
  page.on('console', (message) => message.type() === 'error' && blocked.push(message.text()));
  await page.goto(`${server.url}/session/${id}`);
  await photograph(page, 'sign-in');
  await page.getByRole('textbox').fill((await server.invite()).code);
  await press(page, 'Sign in');
  await page.getByRole('status').waitFor();
  await photograph(page, 'running');
  release();

  await page.getByRole('link', { name: 'Read the report' }).click({ timeout: 60_000 });
  expect(await page.getByRole('article').textContent({ timeout: 60_000 })).toContain(`Alba Renwick ${MARKUP}`);
  expect(await page.locator('article img').count()).toBe(0);
  expect(await page.locator(`article a[href^="${web.url}"]`).count()).toBeGreaterThan(0);
  await photograph(page, 'report');
  await page.setViewportSize({ width: 360, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await page.getByRole('link', { name: 'Webhound', exact: true }).click();
  await page.getByRole('link', { name: /Skerrow Point/ }).waitFor();
  await photograph(page, 'home');
  expect(blocked).toEqual([]);
});
