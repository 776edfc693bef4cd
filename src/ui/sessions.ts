import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import { datasetTable } from '../exports/table-html.ts';
import { formatDollars } from '../money.ts';
import type { Table } from '../research/datasets/table.ts';
import type { Session, Sessions } from '../sessions/contract.ts';
import { plural } from '../text/markdown.ts';
import { type Markup, render, withCommands } from './layout.ts';
import { renderMarkdown } from './markdown.ts';
import type { Visitors } from './visitors.ts';

const REFRESH_SECONDS = 3;

export function sessionRoutes(sessions: Sessions, visitors: Visitors): Hono {
  const forUser = (show: (userId: string, context: Context) => Promise<Response>) => async (context: Context) => {
    const caller = await visitors.identify(context);
    if (caller) return show(caller.userId, context);
    const { pathname, search } = new URL(context.req.url);
    return context.redirect(`/sign-in?${new URLSearchParams({ next: pathname + search })}`);
  };

  const showSession = forUser(async (userId, context) => {
    const session = await sessions.status(userId, context.req.param('id') ?? '');
    const report = session.output && (await sessions.document(userId, session.id, session.output.id));
    const table = session.table && (await sessions.findings(userId, session.id)).table;
    return render({
      title: session.title,
      signedIn: true,
      refreshSeconds: session.done ? undefined : REFRESH_SECONDS,
      body: sessionPage(session, report?.markdown, table),
    });
  });

  return new Hono().get('/document/:id', showSession).get('/dataset/:id', showSession);
}

/** A report brings its own heading. */
const sessionPage = (session: Session, report: string | undefined, table: Table | undefined): Markup => html`
  ${report === undefined && html`<h1 dir="auto">${session.title}</h1>`}
  ${facts(session)}
  ${session.prompt !== session.title && html`<p class="muted prompt" dir="auto">${session.prompt}</p>`}
  ${progress(session)}
  ${session.alerts.map(
    (alert) => html`<p class="notice ${alert.severity}">${alert.message} ${withCommands(alert.nextAction)}</p>`,
  )}
  ${report !== undefined && html`<article dir="auto">${renderMarkdown(report)}</article>`}
  ${table && table.rows.length > 0 && datasetTable(table)}`;

function progress({ id, status, done, activity, output }: Session): Markup | false {
  if (status === 'stopped')
    return html`<p class="notice">Stopped, with its evidence kept. To go on, run <code>webhound resume ${id}</code>.</p>`;
  if (status === 'awaiting_input')
    return html`<p class="notice">Paused at a checkpoint. To go on, run <code>webhound resume ${id}</code>.</p>`;
  const until = activity.waitingUntil && html` Waiting until ${time(activity.waitingUntil)}.`;
  const earlier = output && ' The report below is the earlier version.';
  const doing = html`<strong class="phase">${activity.phase}:</strong> <bdi>${activity.detail}</bdi>`;
  return !done && html`<p class="notice" role="status">${doing}${until}${earlier}</p>`;
}

const facts = ({
  kind,
  rowCount,
  status,
  done,
  output,
  activity,
  cost,
  budget,
  billed,
  createdAt,
}: Session): Markup => html`
  <p class="facts">
    ${
      status === 'completed' && !output
        ? html`<span class="status">no ${kind}</span>`
        : html`<span class="status ${done ? status : 'running'}">${status}</span>`
    }
    <span>${plural(activity.sourcesRead, 'source')} read</span>
    <span>${kind === 'dataset' ? plural(rowCount, 'row') : plural(activity.claims, 'claim')}</span>
    <span>${formatDollars(cost)} of ${formatDollars(budget)} budget, ${formatDollars(billed)} billed</span>
    ${time(createdAt)}
  </p>`;

/** The server's zone may not be the reader's, so it is named. */
const TIME_FORMAT = new Intl.DateTimeFormat('en-GB', {
  day: 'numeric',
  month: 'short',
  year: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  timeZoneName: 'short',
});

const time = (date: Date): Markup => html`<time datetime="${date.toISOString()}">${TIME_FORMAT.format(date)}</time>`;
