import { html } from 'hono/html';
import type { Accounts } from '../../accounts/accounts.ts';
import { COMPANY_PATH, type Company } from '../../accounts/team/company.ts';
import type { Refusal } from '../forms.ts';
import { errorNotice, type Markup, render } from '../layout.ts';

export const codeField = (hasFocus = true): Markup => html`
  <label for="code">Run <code>webhound open</code> in a terminal, and type the code that it shows.</label>
  <input id="code" name="code" placeholder="XXXX-XXXX" maxlength="32" required ${hasFocus && 'autofocus'}
    autocomplete="one-time-code" autocapitalize="characters" spellcheck="false">`;

/** Until there is a second user, the owner's code is the only way in. */
export const hasTeam = async ({ company, members }: Accounts): Promise<boolean> => Boolean(company) || members.exist();

export async function signInPage(accounts: Accounts, next: string, refusal?: Partial<Refusal>): Promise<Response> {
  const form = (fields: Markup, button: string): Markup => html`
    <form method="post" action="/sign-in">
      <input type="hidden" name="next" value="${next}">
      ${fields}
      <div class="actions"><button class="primary">${button}</button></div>
    </form>`;
  const triedCode = Boolean(refusal?.typed?.has('code'));
  const ways = (await hasTeam(accounts))
    ? html`
      ${accounts.company ? companyButton(accounts.company, next) : form(passwordFields(refusal?.typed?.get('email')), 'Sign in')}
      <details ${triedCode && 'open'}>
        <summary>I run this server</summary>
        ${form(codeField(false), 'Sign in with the code')}
      </details>`
    : form(codeField(), 'Sign in');
  return render({
    title: 'Sign in',
    status: refusal?.error?.status,
    body: html`<section class="card"><h1>Sign in</h1>${refusal?.error && errorNotice(refusal.error)}${ways}</section>`,
  });
}

const passwordFields = (email?: string | null): Markup => html`
  <label for="email">Email address</label>
  <input id="email" name="email" type="email" value="${email}" required autocomplete="username" ${!email && 'autofocus'}>
  <label for="password">Password</label>
  <input id="password" name="password" type="password" required autocomplete="current-password" ${email && 'autofocus'}>`;

/** A link, because the pages' policy lets no form lead to another site. */
const companyButton = ({ name }: Company, next: string): Markup => html`
  <p>Your company signs you in, at <strong>${name}</strong>.</p>
  <div class="actions"><a class="button primary" href="${COMPANY_PATH}?${new URLSearchParams({ next }).toString()}">Continue</a></div>`;
