import { Hono } from 'hono';
import { html } from 'hono/html';
import { isUnlimited } from '../accounts/credits/balance.ts';
import type { Account, Credits } from '../accounts/credits/credits.ts';
import { FREE_RUN } from '../accounts/credits/reserve.ts';
import { formatDollars } from '../money.ts';
import { type Markup, render } from './layout.ts';
import type { Visitors } from './visitors.ts';

export function billingRoutes(credits: Credits, visitors: Visitors): Hono {
  return new Hono().get('/billing', async (context) => {
    const caller = await visitors.identify(context);
    if (!caller) return context.redirect(`/sign-in?${new URLSearchParams({ next: '/billing' })}`);
    return render({ title: 'Credits', signedIn: true, body: billingPage(await credits.account(caller.userId)) });
  });
}

function billingPage({ balance, freeRun }: Account): Markup {
  const standing = isUnlimited(balance)
    ? html`<p>This account has no cap. To set one, run <code>webhound credits cap DOLLARS</code>.</p>`
    : html`
      <p><strong>${formatDollars(Math.max(0, balance.available))}</strong> is available, and
        ${formatDollars(balance.reserved)} is reserved for sessions that have not ended.</p>
      <p>For more, ask whoever runs this server to run <code>webhound credits grant DOLLARS</code>.
        Then tell your agent to go on.</p>`;
  return html`
    <h1>Credits</h1>
    ${standing}
    ${freeRun === 'available' && html`<p>One session with a budget of ${formatDollars(FREE_RUN)} is free.</p>`}
    <p>Nothing is sold here: credits are an allowance. A session reserves its budget when it starts, and gives back
      what it did not spend when it ends.</p>`;
}
