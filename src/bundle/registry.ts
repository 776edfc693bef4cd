import { type BundleFiles, json, plugin } from './plugin.ts';

/**
 * The entry for the MCP registry. Everyone runs their own server, so the address is a variable.
 * The registry takes a name only from the owner of its namespace: whoever publishes the entry puts theirs in.
 */
export const registryFiles = (): BundleFiles => ({
  'server.json': json({
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    name: `localhost/${plugin.name}`,
    title: plugin.displayName,
    description: 'Self-hosted research: reports and datasets in which every statement leads to a quote.',
    version: plugin.version,
    remotes: [
      {
        type: 'streamable-http',
        url: 'https://{host}/mcp',
        variables: { host: { description: 'The host name of your Webhound server', isRequired: true } },
      },
    ],
  }),
});
