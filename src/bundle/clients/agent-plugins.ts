import { renderGuide } from '../guide.ts';
import { type BundleFiles, json, plugin, skill } from '../plugin.ts';
import type { Server } from '../server.ts';

const SCHEMAS = 'https://agent-plugins.org/schemas/1.0.0';

export const PLUGIN_SCHEMA = `${SCHEMAS}/plugin.schema.json`;

/** The Agent Plugins standard, which Copilot, VS Code and Kiro load. Every client reads its skills folder. */
export function agentPluginsFiles(server: Server): BundleFiles {
  const { name, version, description, author, license, keywords } = plugin;
  return {
    'plugin.json': json({ $schema: PLUGIN_SCHEMA, name, version, description, author, license, keywords }),
    // Copilot drops, without a word, a server that has any other key.
    'mcp.json': json({
      $schema: `${SCHEMAS}/mcp.schema.json`,
      mcpServers: { [name]: { type: 'streamable-http', url: server.endpoint } },
    }),
    [`skills/${skill.name}/SKILL.md`]: renderGuide({ ...skill, license }, server, '../..'),
  };
}
