import { Hono } from 'hono';
import { html } from 'hono/html';
import { localPath, type SignIn } from '../accounts/sign-in.ts';
import { WebhoundError } from '../errors.ts';
import { readForm } from './guards.ts';
import { errorNotice, render } from './layout.ts';
import type { Visitors } from './visitors.ts';

export const codeField = html`
  <label for="code">Run <code>webhound open</code> in a terminal, and type the code that it shows.</label>
  <input id="code" name="code" placeholder="XXXX-XXXX" maxlength="32" required autofocus
    autocomplete="one-time-code" autocapitalize="characters" spellcheck="false">`;

/** Gives a refusal as a value, for the form to show. */
export function asRefusal(error: unknown): WebhoundError {
  if (error instanceof WebhoundError) return error;
  throw error;
}

export function signInRoutes(signIn: SignIn, visitors: Visitors): Hono {
  return new Hono()
    .get('/sign-in', async (context) => {
      const next = localPath(context.req.query('next'));
      return (await visitors.identify(context)) ? context.redirect(next) : signInPage(next);
    })
    .post('/sign-in', async (context) => {
      const form = await readForm(context);
      const next = localPath(form.get('next') ?? undefined);
      const session = await signIn.redeemCode(form.get('code') ?? '').catch(asRefusal);
      if (session instanceof WebhoundError) return signInPage(next, session);
      visitors.remember(context, session);
      return context.redirect(next === '/' ? session.next : next, 303);
    })
    .get('/sign-in/:ticket', async (context) => {
      const session = await signIn.redeemLink(context.req.param('ticket')).catch(asRefusal);
      if (session instanceof WebhoundError)
        return (await visitors.identify(context)) ? context.redirect('/') : signInPage('/', session);
      visitors.remember(context, session);
      return context.redirect(session.next);
    })
    .post('/sign-out', async (context) => {
      await visitors.forget(context);
      return context.redirect('/sign-in', 303);
    });
}

const signInPage = (next: string, refusal?: WebhoundError): Promise<Response> =>
  render({
    title: 'Sign in',
    status: refusal?.status,
    body: html`
      <form class="card" method="post" action="/sign-in">
        <h1>Sign in</h1>
        ${refusal && errorNotice(refusal)}
        <input type="hidden" name="next" value="${next}">
        ${codeField}
        <div class="actions"><button class="primary">Sign in</button></div>
      </form>`,
  });
