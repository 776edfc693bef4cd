import { Hono } from 'hono';
import type { Accounts } from '../accounts/accounts.ts';
import type { LiveSettings } from '../config/live.ts';
import { type Authenticated, requireLocalToken } from './credentials.ts';
import { success } from './responses.ts';

/** For `webhound config`. Values travel through the settings file alone, never over HTTP. */
export function settingsRoutes(accounts: Accounts, live: LiveSettings): Hono<Authenticated> {
  const localOnly = requireLocalToken(accounts);
  function status() {
    const { background, fromEnvironment } = live.status();
    return success({ background, from_environment: fromEnvironment });
  }
  return new Hono<Authenticated>()
    .get('/server/settings', localOnly, status)
    .post('/server/settings/reload', localOnly, () => {
      live.reload();
      return status();
    });
}
