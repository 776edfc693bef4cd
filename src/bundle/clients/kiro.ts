import { renderGuide } from '../guide.ts';
import { type BundleFiles, plugin } from '../plugin.ts';
import type { Server } from '../server.ts';

/** For versions of Kiro that predate Agent Plugins. They load no skill, so this file holds the whole guide. */
export function kiroFiles(server: Server): BundleFiles {
  const { name, displayName, description, keywords, author } = plugin;
  return { 'POWER.md': renderGuide({ name, displayName, description, keywords, author: author.name }, server, '.') };
}
