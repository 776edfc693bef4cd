import * as current from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { DAY, skipAhead } from '../../support/clock.ts';
import { CALLBACK } from '../../support/oauth.ts';
import { startServer } from '../server.ts';

const server = await startServer();
afterAll(() => server.close());

/** What an editor keeps on disk, and a user who allows every request. */
function editorState() {
  const saved = { redirects: [] };
  const provider = {
    redirectUrl: CALLBACK,
    clientMetadata: { client_name: 'SDK', redirect_uris: [CALLBACK], token_endpoint_auth_method: 'none' },
    redirectToAuthorization: async (url) => saved.redirects.push(await server.allow(url)),
  };
  for (const name of ['clientInformation', 'tokens', 'codeVerifier', 'discoveryState']) {
    provider[name] = () => saved[name];
    provider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => {
      saved[name] = value;
    };
  }
  return { saved, provider };
}

describe.each([
  ['2', current, (redirect) => redirect.searchParams],
  ['1', { Client, StreamableHTTPClientTransport }, (redirect) => redirect.searchParams.get('code')],
])('the MCP client of SDK %s', (_version, sdk, answerOf) => {
  test.each(['/mcp', '/api/v2/mcp', '/mcp?toolsets=web'])(
    'signs in at %s, calls a tool and refreshes',
    async (path) => {
      const { saved, provider } = editorState();
      const transport = () =>
        new sdk.StreamableHTTPClientTransport(new URL(server.url + path), { authProvider: provider });
      const newClient = () => new sdk.Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });

      const first = transport();
      await expect(newClient().connect(first)).rejects.toThrow(/unauthorized/i);
      await first.finishAuth(answerOf(saved.redirects[0]));

      const client = newClient();
      await client.connect(transport());
      onTestFinished(() => client.close());
      const health = () => client.callTool({ name: 'webhound_health', arguments: {} });
      expect((await health()).structuredContent).toMatchObject({ ok: true });

      const before = saved.tokens.refresh_token;
      skipAhead(DAY);
      expect((await health()).structuredContent).toMatchObject({ ok: true });
      expect(saved.tokens.refresh_token).not.toBe(before);
      expect(saved.redirects).toHaveLength(1);
    },
  );
});
