import { type Context, Hono } from 'hono';
import { except } from 'hono/combine';
import { html } from 'hono/html';
import type { Services } from '../../services.ts';
import { sha256 } from '../../sessions/hash.ts';
import { billingNote, renderConsole } from '../console.ts';
import { type SignedIn, signedInOnly, submit } from '../forms.ts';
import { formsUpTo, LONG_FORM_BYTES, readForm } from '../guards.ts';
import { formsWithFiles, readFormWithFiles } from '../uploads.ts';
import type { Visitors } from '../visitors.ts';
import { ACTIONS, type Action } from './actions.ts';
import type { RefusedAction } from './controls.ts';
import { deleteRoutes } from './delete.ts';
import { isAtWork } from './facts.ts';
import { sessionPage } from './page.ts';
import { shareRoutes } from './share.ts';

const PAGES_SHOWN = 8;
const POLL_SECONDS = { atWork: 2, otherwise: 10 };
const RELOAD_SECONDS = 4;

export function liveSessionRoutes(services: Services, visitors: Visitors): Hono<SignedIn> {
  const { sessions } = services;

  async function show(context: Context<SignedIn>, refused?: RefusedAction): Promise<Response> {
    const [userId, id] = [context.var.caller.userId, context.req.param('id') ?? ''];
    const session = await sessions.status(userId, id);
    const [messages, notes, fetched] = await Promise.all([
      sessions.messages(userId, id),
      sessions.notes(userId, id),
      sessions.latestPages(userId, id, PAGES_SHOWN),
    ]);
    const history = [...messages, ...notes].sort((a, b) => +b.createdAt - +a.createdAt);
    const billing = billingNote(services);
    // The findings can run to megabytes, so a page that is up to date is told so before they are read.
    const version = sha256(JSON.stringify([{ ...session, workedMs: 0, remainingMs: 0 }, history, fetched, billing]));
    if (context.req.query('unless') === version) return context.body(null, 204, { 'cache-control': 'no-store' });

    const [findings, usage] = await Promise.all([sessions.findings(userId, id), sessions.usage(userId, id)]);
    const isFollowing = isAtWork(session) && context.req.query('follow') !== undefined;
    const view = { session, findings, usage, fetched, history, billing, isFollowing, refused };
    return renderConsole({
      title: session.title,
      status: refused?.error.status,
      width: 'wide',
      assets: ['session.css', 'live.js'],
      refreshSeconds: isFollowing ? RELOAD_SECONDS : undefined,
      body: html`
        <div id="session" data-live data-poll="/session/${id}?unless=${version}"
          data-poll-seconds="${isAtWork(session) ? POLL_SECONDS.atWork : POLL_SECONDS.otherwise}">${sessionPage(view)}</div>`,
    });
  }

  const routes = new Hono<SignedIn>()
    .use('/session/*', signedInOnly(visitors), except('/session/:id/files', formsUpTo(LONG_FORM_BYTES)))
    .use('/session/:id/files', formsWithFiles)
    .get('/session/:id', (context) => show(context))
    .route('/', shareRoutes(services))
    .route('/', deleteRoutes(services));

  for (const action of Object.keys(ACTIONS) as Action[]) {
    const back = (context: Context) => `/session/${encodeURIComponent(context.req.param('id') ?? '')}`;
    routes
      .get(`/session/:id/${action}`, (context) => context.redirect(back(context)))
      .post(`/session/:id/${action}`, async (context) => {
        const form =
          action === 'files'
            ? await readFormWithFiles(context.req.raw)
            : { typed: await readForm(context), uploads: [] };
        async function act() {
          await ACTIONS[action]({
            ...services,
            userId: context.var.caller.userId,
            id: context.req.param('id'),
            ...form,
          });
          return back(context) + (action === 'steer' || action === 'note' ? '#steering' : '');
        }
        return submit(context, form.typed, act, (refusal) => show(context, { ...refusal, action }));
      });
  }
  return routes;
}
