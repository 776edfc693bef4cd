import { type Context, Hono } from 'hono';
import type { Sessions } from '../../sessions/contract.ts';
import { type Refusal, readDollars, type SignedIn, signedInOnly, submit } from '../forms.ts';
import { readForm } from '../guards.ts';
import type { Visitors } from '../visitors.ts';
import { openPanel } from './evidence.ts';
import { recheckPage } from './recheck.ts';
import { costsPage, historyPage, skippedPage } from './records.ts';
import { documentPage, resultPage } from './result.ts';
import { type Opened, open } from './shell.ts';
import { sourcesPage, storedCopyPage } from './sources.ts';

type Show = (opened: Opened, context: Context) => Promise<Response>;

/** A result and everything behind it, for its owner. */
export function readerRoutes(sessions: Sessions, visitors: Visitors): Hono {
  const page = (show: Show) => async (context: Context<SignedIn>) =>
    show(await open(sessions, context.var.caller.userId, context.req.param('id') ?? ''), context);

  /** The page's script asks for the evidence alone, and puts it in place. */
  async function evidenceAlone(opened: Opened, context: Context, documentId?: string): Promise<Response> {
    const panel = await openPanel(sessions, opened, documentId, context.req.query('evidence'));
    return context.html(panel ?? '', panel ? 200 : 404, {
      'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
  }

  const result: Show = (opened, context) =>
    context.req.query('evidence')
      ? evidenceAlone(opened, context, opened.output?.id)
      : resultPage(sessions, opened, context.req.query('open'));

  const version: Show = async (opened, context) => {
    const document = await sessions.document(opened.ownerId, opened.session.id, context.req.param('document') ?? '');
    return context.req.query('evidence')
      ? evidenceAlone(opened, context, document.id)
      : documentPage(sessions, opened, document, context.req.query('open'));
  };

  const storedCopy: Show = (opened, { req }) =>
    storedCopyPage(sessions, opened, req.param('source') ?? '', req.query());
  const history: Show = async (it) => historyPage(it, await sessions.documents(it.ownerId, it.session.id));
  const costs: Show = async (it) => costsPage(it, await sessions.usage(it.ownerId, it.session.id));

  const recheck = async (it: Opened, refusal?: Refusal) =>
    recheckPage(it, await sessions.rechecks.find(it.ownerId, it.session.id), refusal);
  const startRecheck: Show = async (it, context) => {
    const typed = await readForm(context);
    const start = () => sessions.rechecks.start(it.ownerId, it.session.id, readDollars(typed, 'budget'));
    return submit(
      context,
      typed,
      () => start().then(() => `${it.base}/recheck`),
      (refusal) => recheck(it, refusal),
    );
  };

  const pages = new Hono<SignedIn>()
    .use(signedInOnly(visitors))
    .get('/:id', page(result))
    .get('/:id/sources', page(sourcesPage))
    .get('/:id/sources/:source', page(storedCopy))
    .get('/:id/skipped', page(skippedPage))
    .get(
      '/:id/recheck',
      page((it) => recheck(it)),
    )
    .post('/:id/recheck', page(startRecheck))
    .get('/:id/history', page(history))
    .get('/:id/history/:document', page(version))
    .get('/:id/costs', page(costs));
  return new Hono().route('/document', pages).route('/dataset', pages);
}
