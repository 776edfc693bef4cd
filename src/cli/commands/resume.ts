import { readSettings } from '../../settings.ts';
import { callTool } from '../server/api.ts';
import { ensureServer } from '../server/start.ts';
import { checkDelivery, type DeliveryOptions } from '../session/delivery.ts';
import { followSession } from '../session/follow.ts';
import { tell } from '../terminal.ts';

export async function resume(
  id: string,
  { budget, guidance, ...options }: DeliveryOptions & { budget?: number; guidance?: string },
): Promise<void> {
  const delivery = checkDelivery(options);
  const settings = readSettings();
  const server = await ensureServer(settings);
  async function begin(): Promise<string> {
    await callTool(server, 'webhound_resume', { session_id: id, additional_budget: budget, guidance });
    tell(`Session ${id} has resumed.`);
    return id;
  }
  await followSession({ settings, server, begin, onInterrupt: 'stop', delivery });
}
