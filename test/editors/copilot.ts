import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { editorsFolder } from './machine.ts';

/** Copilot's CLI has no command to sign in or call a tool, so its SDK drives it. */
export async function connect(machine, modelUrl, browse) {
  const folder = editorsFolder();
  const { CopilotClient, RuntimeConnection, approveAll } = createRequire(join(folder, 'package.json'))(
    '@github/copilot-sdk',
  );
  const client = new CopilotClient({
    connection: RuntimeConnection.forStdio({ path: join(folder, 'node_modules', '.bin', 'copilot') }),
    workingDirectory: machine.home,
    env: { ...machine.env, COPILOT_PROVIDER_BASE_URL: modelUrl, COPILOT_MODEL: 'none' },
    useLoggedInUser: false,
  });
  onTestFinished(async () => void (await client.stop()));
  const { rpc } = await client.createSession({ enableConfigDiscovery: true, onPermissionRequest: approveAll });

  const status = async () => (await rpc.mcp.list()).servers.find(({ name }) => name === 'webhound');
  await expect.poll(status, { timeout: 60_000 }).toMatchObject({ status: 'needs-auth' });
  await browse((await rpc.mcp.oauth.login({ serverName: 'webhound' })).authorizationUrl);
  await expect.poll(status, { timeout: 60_000 }).toMatchObject({ status: 'connected' });
  await rpc.tools.initializeAndValidate();

  return {
    toolNames: (await rpc.mcp.listTools({ serverName: 'webhound' })).tools.map((tool) => tool.name),
    async call(name, input) {
      const result = await rpc.tools.execute({ name: `webhound-${name}`, arguments: input });
      expect(result).toMatchObject({ resultType: 'success' });
      return JSON.parse(result.textResultForLlm);
    },
  };
}
