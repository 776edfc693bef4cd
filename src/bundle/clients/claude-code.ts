import { type BundleFiles, json, plugin } from '../plugin.ts';
import type { Server } from '../server.ts';

/** Copilot installs from this marketplace file too. */
export function claudeCodeFiles(server: Server): BundleFiles {
  const { name, description, author } = plugin;
  return {
    '.claude-plugin/plugin.json': json(plugin),
    '.claude-plugin/marketplace.json': json({
      name,
      owner: author,
      metadata: { description },
      plugins: [{ name, source: './', description }],
    }),
    // The URL stays literal: Cursor can pick this file up, and does not expand Claude Code's variables.
    '.mcp.json': json({ mcpServers: { [name]: { type: 'http', url: server.endpoint } } }),
  };
}
