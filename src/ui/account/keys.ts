import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import type { ApiKey, Keys } from '../../accounts/keys.ts';
import { WebhoundError } from '../../errors.ts';
import { time } from '../console.ts';
import { asRefusal, copyable, type Refusal, type SignedIn, submit } from '../forms.ts';
import { readForm } from '../guards.ts';
import type { Markup } from '../layout.ts';
import { removeButton, renderAccount } from './frame.ts';

const PATH = '/account/keys';

export function keyRoutes(keys: Keys): Hono<SignedIn> {
  async function show(context: Context<SignedIn>, refusal?: Refusal, newKey?: string): Promise<Response> {
    const { caller } = context.var;
    const all = await keys.list(caller.userId);
    const body = html`
      ${newKey && justMade(newKey)}
      <h2>API keys</h2>
      <p class="muted">For scripts, and for clients that cannot sign in. A key can start research and read your results.
        Send it as <code>Authorization: Bearer KEY</code>.</p>
      ${all.length > 0 ? html`<ul class="rows split">${all.map(item)}</ul>` : html`<p class="empty">No keys yet. Editors need none: they <a href="/account/editors">sign in</a>.</p>`}
      <form class="fields" method="post" action="${PATH}">
        <div class="grows">
          <label for="name">Name of a new key</label>
          <input id="name" name="name" value="${refusal?.typed.get('name')}" placeholder="Nightly script" autocomplete="off">
        </div>
        <button class="primary">Create a key</button>
      </form>`;
    return renderAccount({
      caller,
      path: PATH,
      body,
      refusal,
      done: context.req.query('revoked') && 'The key is revoked.',
    });
  }

  return new Hono<SignedIn>()
    .get(PATH, (context) => show(context))
    .post(PATH, async (context) => {
      const { userId } = context.var.caller;
      const typed = await readForm(context);
      const id = typed.get('remove');
      if (id !== null) {
        const revoke = () => keys.revoke(userId, id).then(() => `${PATH}?revoked=1`);
        return submit(context, typed, revoke, (refusal) => show(context, refusal));
      }
      // No redirect: the key would have to travel in an address, or be stored.
      const made = await keys.create(userId, typed.get('name') ?? undefined).catch(asRefusal);
      return made instanceof WebhoundError ? show(context, { error: made, typed }) : show(context, undefined, made.key);
    });
}

const justMade = (key: string): Markup => html`
  <div class="notice good" role="status">
    <strong>Copy your new key now.</strong> It is not stored, so it cannot be shown again.
    ${copyable(key, 'the key')}
  </div>`;

const item = ({ id, name, prefix, createdAt, lastUsedAt }: ApiKey): Markup => html`
  <li>
    <div>
      <strong><bdi>${name}</bdi></strong> <code>${prefix}…</code>
      <p class="facts"><span>Made ${time(createdAt)}</span><span>${lastUsedAt ? html`Last used ${time(lastUsedAt)}` : 'Never used'}</span></p>
    </div>
    ${removeButton(PATH, id, 'Revoke', name)}
  </li>`;
