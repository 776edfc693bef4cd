import { readSettings } from '../../settings.ts';
import { ensureServer } from '../server/start.ts';
import { followSession } from '../session/follow.ts';

export async function wait(id: string): Promise<void> {
  const settings = readSettings();
  await followSession({ settings, server: await ensureServer(settings), begin: async () => id, onInterrupt: 'leave' });
}
