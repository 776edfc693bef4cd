import { afterAll, describe, expect, test } from 'vitest';
import { DAY, MINUTE, skipAhead } from '../../support/clock.ts';
import { registerClient } from '../../support/oauth.ts';
import { startServer } from '../server.ts';

const server = await startServer();
afterAll(() => server.close());

async function authorized() {
  const client = await registerClient(server.url);
  return { client, redirect: await server.allow(client.authorizeUrl()) };
}

describe('an authorization code', () => {
  test.each([
    [{ code_verifier: 'x'.repeat(43) }, 'invalid_grant'],
    [{ code_verifier: undefined }, 'invalid_grant'],
    [{ resource: 'https://other.example/mcp' }, 'invalid_target'],
    [{ client_id: 'forgotten' }, 'invalid_client'],
  ])('with %o is refused as %s', async (fields, error) => {
    const { client, redirect } = await authorized();
    expect(await client.exchange(redirect, fields)).toMatchObject({ error });
  });

  test('works once, even when sent several times at the same moment', async () => {
    const { client, redirect } = await authorized();
    const answers = await Promise.all([1, 2, 3, 4].map(() => client.exchange(redirect)));
    expect(answers.filter(({ access_token }) => access_token)).toHaveLength(1);
  });

  test('is no access token, and nor is a refresh token', async () => {
    const { client, redirect } = await authorized();
    expect(await server.accepts(redirect.searchParams.get('code'))).toBe(false);
    expect(await server.accepts((await client.exchange(redirect)).refresh_token)).toBe(false);
  });
});

test('an access token lasts eight hours, and is renewed weeks later', async () => {
  const { client, tokens } = await server.connectEditor();
  expect(tokens.expires_in).toBe(8 * 3600);
  skipAhead(7 * 60 * MINUTE);
  expect(await server.accepts(tokens.access_token)).toBe(true);
  skipAhead(61 * MINUTE);
  expect(await server.accepts(tokens.access_token)).toBe(false);
  skipAhead(60 * DAY);
  expect(await server.accepts((await client.refresh(tokens.refresh_token)).access_token)).toBe(true);
});

describe('a refresh token', () => {
  test('can be used by several windows at once, and all stay signed in', async () => {
    const { client, tokens } = await server.connectEditor();
    const windows = await Promise.all([1, 2, 3].map(() => client.refresh(tokens.refresh_token)));
    skipAhead(MINUTE / 2);
    windows.push(await client.refresh(tokens.refresh_token));
    skipAhead(5 * MINUTE);
    for (const { access_token, refresh_token } of windows) {
      expect(refresh_token).not.toBe(tokens.refresh_token);
      expect(await server.accepts(access_token)).toBe(true);
      expect(await client.refresh(refresh_token)).toMatchObject({ status: 200 });
    }
  });

  test('is refused a minute after its first use, and its replay ends that connection alone', async () => {
    const [{ client, tokens }, other] = [await server.connectEditor(), await server.connectEditor()];
    const rotated = await client.refresh(tokens.refresh_token);
    skipAhead(0.7 * MINUTE);
    expect(await client.refresh(tokens.refresh_token)).toMatchObject({ status: 200 });
    skipAhead(0.7 * MINUTE);
    expect(await client.refresh(tokens.refresh_token)).toMatchObject({ error: 'invalid_grant' });
    expect(await client.refresh(rotated.refresh_token)).toMatchObject({ error: 'invalid_grant' });
    expect(await server.accepts(rotated.access_token)).toBe(false);
    expect(await server.accepts(other.tokens.access_token)).toBe(true);
  });

  test('is of no use to another client', async () => {
    const [{ tokens }, other] = [await server.connectEditor(), await registerClient(server.url)];
    expect(await other.refresh(tokens.refresh_token)).toMatchObject({ error: 'invalid_grant' });
    await other.revoke(tokens.refresh_token);
    expect(await server.accepts(tokens.access_token)).toBe(true);
  });

  test('takes its access tokens with it when the client revokes it', async () => {
    const { client, tokens } = await server.connectEditor();
    expect((await client.revoke(tokens.refresh_token)).status).toBe(200);
    expect(await server.accepts(tokens.access_token)).toBe(false);
    expect(await client.refresh(tokens.refresh_token)).toMatchObject({ error: 'invalid_grant' });
  });
});

test('a registration outlives its tokens by years', async () => {
  const { client, tokens } = await server.connectEditor();
  skipAhead(1000 * DAY);
  expect(await client.refresh(tokens.refresh_token)).toMatchObject({ error: 'invalid_grant' });
  expect(await client.exchange(await server.allow(client.authorizeUrl()))).toMatchObject({ status: 200 });
});
