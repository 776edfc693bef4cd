import { type Context, Hono } from 'hono';
import type { Shares } from '../exports/shares.ts';

/** No session's id has this shape, so the owner's own pages can have the same paths. */
const TOKEN = ':token{[\\w-]{43}}';

/** The rest of the policy is in the page, whose own scripts it names by their hashes. */
const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'x-robots-tag': 'noindex, nofollow',
  'cache-control': 'no-store',
};

/** Open to anyone: the token is the credential. */
export function sharedRoutes(shares: Shares): Hono {
  const show = async (context: Context) =>
    new Response(await shares.page(context.req.param('token') ?? ''), { headers: HEADERS });
  return new Hono().get(`/document/${TOKEN}`, show).get(`/dataset/${TOKEN}`, show);
}
