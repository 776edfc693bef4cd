import { z } from 'zod';
import { readSettings } from '../../settings.ts';
import { callRoute, parseReply } from '../server/api.ts';
import { ensureServer } from '../server/start.ts';
import { print, tell } from '../terminal.ts';

const NewKey = z.object({ id: z.string(), key: z.string() });

export async function createKey({ name }: { name?: string }): Promise<void> {
  const server = await ensureServer(readSettings());
  const { id, key } = parseReply(NewKey, await callRoute(server, 'POST', '/keys', { name }));
  print(key);
  tell(`The key is shown only this once. To revoke it: webhound keys revoke ${id}`);
}

export async function revokeKey(id: string): Promise<void> {
  await callRoute(await ensureServer(readSettings()), 'DELETE', `/keys/${encodeURIComponent(id)}`);
  tell(`The key ${id} no longer works.`);
}
