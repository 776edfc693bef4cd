import { readSettings } from '../../settings.ts';
import { ensureServer } from '../server/start.ts';
import { checkDelivery, type DeliveryOptions } from '../session/delivery.ts';
import { followSession } from '../session/follow.ts';

export async function wait(id: string, options: DeliveryOptions): Promise<void> {
  const delivery = checkDelivery(options);
  const settings = readSettings();
  await followSession({
    settings,
    server: await ensureServer(settings),
    begin: async () => id,
    onInterrupt: 'leave',
    delivery,
  });
}
