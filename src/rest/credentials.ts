import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import type { Accounts, Caller } from '../accounts/accounts.ts';
import type { OAuth } from '../accounts/oauth/oauth.ts';
import { WebhoundError } from '../errors.ts';
import { refusal } from './responses.ts';

/** What a route behind `requireCaller` can read from its context. */
export interface Authenticated {
  Bindings: HttpBindings;
  Variables: { caller: Caller };
}

const bearerOf = (context: Context): string | undefined =>
  context.req.header('authorization')?.match(/^Bearer +(\S+)$/i)?.[1];

export function requireCaller(accounts: Accounts, oauth: OAuth): MiddlewareHandler<Authenticated> {
  return async (context, next) => {
    const bearer = bearerOf(context);
    const caller = bearer && (await accounts.authenticate(bearer));
    if (caller) {
      // The owner's commands must get through, also to stop a program that floods the server with the owner's key.
      if (!accounts.isLocalToken(bearer)) await accounts.countRequest(caller.userId);
      context.set('caller', caller);
      return next();
    }
    const { pathname, search } = new URL(context.req.url);
    const challenge = oauth.challenge(pathname + search) + (bearer ? ', error="invalid_token"' : '');
    const message = bearer ? 'The token or key is wrong, expired or revoked.' : 'This address needs a token or a key.';
    const nextAction = 'Sign in from your editor, or send a key from `webhound keys create` as a Bearer token.';
    return refusal(new WebhoundError('AUTH_REQUIRED', message, { status: 401, nextAction }), {
      'www-authenticate': challenge,
    });
  };
}

/** An editor's token or a leaked key must not be able to make more credentials, or to stop the server. */
export function requireLocalToken(accounts: Accounts): MiddlewareHandler<Authenticated> {
  return (context, next) => {
    if (accounts.isLocalToken(bearerOf(context) ?? '')) return next();
    throw new WebhoundError('FORBIDDEN', "Only the server's owner can do this, from its machine.", {
      status: 403,
      nextAction: 'Use the `webhound` command there.',
    });
  };
}
