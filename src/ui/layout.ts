import { html } from 'hono/html';
import type { WebhoundError } from '../errors.ts';
import { ICON_PATH, STYLESHEET_PATH } from './style.ts';

/** Made by the `html` tag, which escapes every string that is put into it. */
export type Markup = ReturnType<typeof html>;

export interface Page {
  title: string;
  body: Markup;
  status?: number;
  signedIn?: boolean;
  refreshSeconds?: number;
  /** Its form ends in a redirect to an OAuth client. */
  leadsToClient?: boolean;
}

const POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";

/** The headers that every page needs are set here, so that none can go without them. */
export async function render(page: Page): Promise<Response> {
  return new Response(String(await layout(page)), {
    status: page.status ?? 200,
    headers: {
      'content-type': 'text/html; charset=utf-8',
      // Chromium applies form-action to every redirect after a post, also to those of the client's own
      // callback, which we cannot know. Any list would leave Allow doing nothing for some client.
      'content-security-policy': page.leadsToClient ? POLICY : `${POLICY}; form-action 'self'`,
      'x-frame-options': 'DENY',
      'x-content-type-options': 'nosniff',
      // Under no-referrer, browsers would also blank the Origin header that our forms are checked by.
      'referrer-policy': 'same-origin',
      'cache-control': 'no-store',
    },
  });
}

const layout = ({ title, body, signedIn, refreshSeconds }: Page): Markup => html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    ${refreshSeconds && html`<meta http-equiv="refresh" content="${refreshSeconds}">`}
    <title>${title} · Webhound</title>
    <link rel="icon" href="${ICON_PATH}">
    <link rel="stylesheet" href="${STYLESHEET_PATH}">
  </head>
  <body>
    <header>
      <a class="brand" href="/"><img src="${ICON_PATH}" alt="" width="22" height="22">Webhound</a>
      ${signedIn && html`<form method="post" action="/sign-out"><button>Sign out</button></form>`}
    </header>
    <main>${body}</main>
  </body>
</html>`;

/** Our own messages mark commands with backticks. */
export const withCommands = (message: string): Markup =>
  html`${message.split('`').map((part, index) => (index % 2 ? html`<code>${part}</code>` : part))}`;

export const errorNotice = (error: WebhoundError): Markup =>
  html`<p class="notice error" role="alert">${error.message} ${withCommands(error.nextAction ?? '')}</p>`;
