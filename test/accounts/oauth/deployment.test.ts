import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../../src/store/store.ts';
import { fakeBrowser, registerClient } from '../../support/oauth.ts';

const printed = [vi.spyOn(console, 'warn'), vi.spyOn(console, 'info')];
// Imported only now, because the provider's package would warn as it loads.
const { startServer } = await import('../server.ts');

test('tokens, registrations, browsers and a half-done sign-in survive a restart, with no secret stored', async () => {
  const before = await startServer();
  const { client, tokens } = await before.connectEditor();
  const browser = fakeBrowser();
  await browser.visit((await before.invite()).url);
  const consent = await browser.visit(client.authorizeUrl());
  await before.close();

  const store = await openStore(before.settings);
  const stored = JSON.stringify(await store.db.selectFrom('oauth_records').selectAll().execute());
  await store.close();
  expect(stored).toContain('Test Editor');
  for (const secret of [tokens.access_token, tokens.refresh_token]) expect(stored).not.toContain(secret);

  const after = await startServer(before.env);
  onTestFinished(after.close);
  expect(await after.accepts(tokens.access_token)).toBe(true);
  expect(await client.refresh(tokens.refresh_token)).toMatchObject({ status: 200 });
  const { redirect } = await browser.submit(consent.url, { decision: 'allow' });
  expect(await client.exchange(redirect)).toMatchObject({ status: 200 });
  expect(printed.flatMap((spy) => spy.mock.calls)).toEqual([]);
});

test('behind an https proxy, every address is the public one and every cookie is secure', async () => {
  const publicUrl = 'https://research.example';
  const server = await startServer({ WEBHOUND_PUBLIC_URL: `${publicUrl}/` });
  onTestFinished(server.close);
  const browser = fakeBrowser();
  const proxied = (url) => String(url).replace(publicUrl, server.url);

  const metadata = await (await fetch(`${server.url}/.well-known/oauth-authorization-server`)).json();
  expect(metadata).toMatchObject({ issuer: publicUrl, token_endpoint: `${publicUrl}/oauth/token` });

  const client = await registerClient(server.url);
  const authorizeUrl = client.authorizeUrl({ resource: `${publicUrl}/mcp` });
  const begun = await fetch(authorizeUrl, { redirect: 'manual' });
  const consent = await browser.visit(authorizeUrl, { headers: { 'x-forwarded-host': 'other.example' } });
  const form = { decision: 'allow', code: (await server.invite()).code };
  const allowed = await browser.submit(consent.url, form, { origin: publicUrl });
  expect(allowed.redirect.origin).toBe(publicUrl);
  for (const { headers } of [begun, allowed]) {
    expect(headers.getSetCookie()).not.toEqual([]);
    for (const cookie of headers.getSetCookie()) expect(cookie).toMatch(/; secure/i);
  }

  const { redirect } = await browser.visit(proxied(allowed.redirect));
  expect(redirect.searchParams.get('iss')).toBe(publicUrl);
  expect(await server.accepts((await client.exchange(redirect)).access_token)).toBe(true);
});
