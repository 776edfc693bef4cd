import { Hono } from 'hono';
import type { Accounts } from '../accounts/accounts.ts';
import type { LiveWeb } from '../web/live-web.ts';
import { type Authenticated, requireLocalToken } from './credentials.ts';
import { success } from './responses.ts';

/** For `webhound doctor`, which must go by the server's settings and not by its own shell's. */
export function doctorRoutes(accounts: Accounts, web: LiveWeb): Hono<Authenticated> {
  const localOnly = requireLocalToken(accounts);
  return new Hono<Authenticated>().get('/server/searxng', localOnly, async () =>
    success((await web.searxng.examine()) ?? {}),
  );
}
