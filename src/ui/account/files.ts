import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import { z } from 'zod';
import type { Files, StoredFile } from '../../sessions/files.ts';
import { time } from '../console.ts';
import { type Refusal, type SignedIn, submit } from '../forms.ts';
import { readForm } from '../guards.ts';
import type { Markup } from '../layout.ts';
import { removeButton, renderAccount } from './frame.ts';

const PATH = '/account/files';
const PAGE_SIZE = 100;
const Page = z.coerce.number().int().min(1).max(100_000).catch(1);

export function uploadRoutes(files: Files): Hono<SignedIn> {
  async function show(context: Context<SignedIn>, refusal?: Refusal): Promise<Response> {
    const { caller } = context.var;
    const page = Page.parse(context.req.query('page'));
    const { files: found, total } = await files.list(caller.userId, { page, limit: PAGE_SIZE });
    const body = html`
      <h2>Uploads</h2>
      <p class="muted">Deleting one erases its text for good. Sessions that read it keep their quotes from it until you delete them.</p>
      ${found.length > 0 ? html`<ul class="rows split">${found.map(item)}</ul>` : html`<p class="empty">No uploads here.</p>`}
      <div class="actions">
        ${page > 1 && html`<a class="button" href="${PATH}?page=${page - 1}">Newer</a>`}
        ${page * PAGE_SIZE < total && html`<a class="button" href="${PATH}?page=${page + 1}">Older</a>`}
      </div>`;
    const done = context.req.query('deleted') && 'The upload is deleted.';
    return renderAccount({ caller, path: PATH, body, refusal, done });
  }

  return new Hono<SignedIn>()
    .get(PATH, (context) => show(context))
    .post(PATH, async (context) => {
      const typed = await readForm(context);
      const remove = () =>
        files.delete(context.var.caller.userId, typed.get('remove') ?? '').then(() => `${PATH}?deleted=1`);
      return submit(context, typed, remove, (refusal) => show(context, refusal));
    });
}

const item = ({ id, name, sizeBytes, createdAt }: StoredFile): Markup => html`
  <li>
    <div>
      <strong><bdi>${name}</bdi></strong>
      <p class="facts"><span>Uploaded ${time(createdAt)}</span><span>${Math.ceil(sizeBytes / 1024)} KiB</span></p>
    </div>
    ${removeButton(PATH, id, 'Delete', name)}
  </li>`;
