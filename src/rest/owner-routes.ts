import { Hono } from 'hono';
import { z } from 'zod';
import type { Accounts } from '../accounts/accounts.ts';
import { limitJson, readJson } from './bodies.ts';
import { type Authenticated, requireLocalToken } from './credentials.ts';
import { success } from './responses.ts';

const NewKey = z.object({ name: z.string().optional(), read_only: z.boolean().optional() });
const NewSignIn = z.object({ next: z.string().optional() });

/** What the `webhound` command does for the owner. */
export function ownerRoutes(accounts: Accounts, stop: (drain: boolean) => void): Hono<Authenticated> {
  const localOnly = requireLocalToken(accounts);
  return new Hono<Authenticated>()
    .post('/keys', localOnly, limitJson, async (context) => {
      const { name, read_only } = await readJson(context, NewKey);
      const made = await accounts.keys.create(context.var.caller.userId, name, read_only);
      return success({ ...made, read_only: Boolean(read_only) });
    })
    .get('/keys', localOnly, async (context) => {
      const keys = await accounts.keys.list(context.var.caller.userId);
      return success({
        keys: keys.map(({ createdAt, lastUsedAt, readOnly, ...key }) => ({
          ...key,
          read_only: readOnly,
          created_at: createdAt,
          last_used_at: lastUsedAt,
        })),
      });
    })
    .delete('/keys/:id', localOnly, async (context) => {
      const id = context.req.param('id');
      await accounts.keys.revoke(context.var.caller.userId, id);
      return success({ id, revoked: true });
    })
    .post('/sign-in', localOnly, limitJson, async (context) => {
      const { next } = await readJson(context, NewSignIn);
      const { url, code, expiresAt } = await accounts.signIn.invite(context.var.caller.userId, next);
      return success({ url, code, expires_at: expiresAt });
    })
    .post('/server/stop', localOnly, (context) => {
      // Stopping drops every connection, so this answer goes first.
      context.env.outgoing.once('close', () => stop(context.req.query('drain') === 'true'));
      return success({ stopping: true });
    });
}
