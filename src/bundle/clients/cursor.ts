import { type BundleFiles, json, plugin } from '../plugin.ts';

export function cursorFiles(): BundleFiles {
  const { name, description, author } = plugin;
  return {
    // Unless `mcpServers` names a file, Cursor may take Claude Code's .mcp.json.
    '.cursor-plugin/plugin.json': json({ ...plugin, skills: './skills/', mcpServers: './mcp.json' }),
    '.cursor-plugin/marketplace.json': json({ name, owner: author, plugins: [{ name, source: './', description }] }),
  };
}
