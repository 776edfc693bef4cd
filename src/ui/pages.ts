import { Hono, type MiddlewareHandler } from 'hono';
import { except } from 'hono/combine';
import type { Accounts } from '../accounts/accounts.ts';
import type { Credits } from '../accounts/credits/credits.ts';
import type { OAuth } from '../accounts/oauth/oauth.ts';
import { WebhoundError } from '../errors.ts';
import type { Shares } from '../exports/shares.ts';
import type { Sessions } from '../sessions/contract.ts';
import type { Settings } from '../settings.ts';
import { assetRoutes } from './assets.ts';
import { billingRoutes } from './billing.ts';
import { consentRoutes } from './consent.ts';
import { errorPage } from './error-pages.ts';
import { oneHostSpelling, ownFormsOnly, smallFormsOnly } from './guards.ts';
import { sessionRoutes } from './sessions.ts';
import { sharedRoutes } from './shared.ts';
import { signInRoutes } from './sign-in.ts';
import { createVisitors } from './visitors.ts';

export interface PageParts {
  settings: Settings;
  accounts: Accounts;
  credits: Credits;
  oauth: OAuth;
  sessions: Sessions;
  shares: Shares;
  /** Told of failures that are ours, not the visitor's. */
  onError(error: unknown): void;
}

/** Everything that a browser sees. Mount it at the root, after the other routes. */
export function pageRoutes({ settings, accounts, credits, oauth, sessions, shares, onError }: PageParts): Hono {
  const visitors = createVisitors(accounts.signIn, settings.publicUrl);
  return new Hono()
    .onError((error) => {
      if (error instanceof WebhoundError) return errorPage(error);
      onError(error);
      return errorPage(ourFailure());
    })
    .use(except('/api/*', oneHostSpelling(settings.publicUrl), ownFormsOnly(settings.publicUrl), smallFormsOnly))
    .route('/', assetRoutes())
    .route('/', signInRoutes(accounts.signIn, visitors))
    .route('/', consentRoutes(oauth, accounts.signIn, visitors))
    .route('/', billingRoutes(credits, visitors))
    .route('/', sharedRoutes(shares))
    .route('/', sessionRoutes(sessions, visitors))
    .get('*', except('/api/*', pageNotFound));
}

/** Programs that probe for an address go on to the answer in JSON. */
const pageNotFound: MiddlewareHandler = (context, next) => {
  if (!context.req.header('accept')?.includes('text/html')) return next();
  throw new WebhoundError('ROUTE_NOT_FOUND', 'There is no page at this address.', {
    status: 404,
    nextAction: 'Check the address, or run `webhound open` to see your sessions.',
  });
};

const ourFailure = (): WebhoundError =>
  new WebhoundError('INTERNAL_ERROR', 'Webhound failed. The cause is in its log.', {
    status: 500,
    nextAction: 'Reload the page. If it fails again, run `webhound doctor`.',
  });
