import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono } from 'hono';
import type { Accounts } from '../accounts/accounts.ts';
import { portableSettings } from '../config/portable.ts';
import type { Services } from '../services.ts';
import { dump } from '../store/backup/dump.ts';
import type { Database } from '../store/store.ts';
import { type Authenticated, requireLocalToken } from './credentials.ts';

/** A caller who stops reading must not keep the embedded database's one connection. */
const STALL_MS = 60_000;

export function backupRoutes(accounts: Accounts, db: Database, { settings, log }: Services): Hono<Authenticated> {
  return new Hono<Authenticated>().post('/backup', requireLocalToken(accounts), async ({ env: { outgoing } }) => {
    const saved = portableSettings(settings.home);
    outgoing.setTimeout(STALL_MS).writeHead(200, { 'content-type': 'application/gzip', 'cache-control': 'no-store' });
    await dump(db, saved, outgoing).catch((error) => {
      log.warn({ err: error }, 'A backup was cut short');
      outgoing.destroy();
    });
    return RESPONSE_ALREADY_SENT;
  });
}
