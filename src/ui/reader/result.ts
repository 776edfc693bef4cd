import { html } from 'hono/html';
import { toArticle } from '../../exports/reader/article.ts';
import { guide } from '../../exports/reader/frame.ts';
import { grid } from '../../exports/reader/grid.ts';
import { day } from '../../exports/reader/markup.ts';
import { parseMarkdown } from '../../exports/tree.ts';
import type { Session, SessionDocument, Sessions } from '../../sessions/contract.ts';
import { type Markup, withCommands } from '../layout.ts';
import { openPanel, opens } from './evidence.ts';
import { recheckNotice } from './recheck.ts';
import { type Opened, readerPage } from './shell.ts';

const REFRESH_SECONDS = 5;

export async function resultPage(sessions: Sessions, opened: Opened, exhibitId?: string): Promise<Response> {
  const { session, findings, output } = opened;
  if (findings.table?.rows.length) {
    const panel = await openPanel(sessions, opened, undefined, exhibitId);
    const body = html`${await notices(sessions, opened)}${grid(findings.table, opens)}${output && limitations(output)}`;
    return readerPage(opened, '', { body, panels: panel && [panel] });
  }
  if (output) return documentPage(sessions, opened, output, exhibitId);
  const refreshSeconds = session.done ? undefined : REFRESH_SECONDS;
  return readerPage(opened, '', { body: html`${alerts(session)}${noResult(opened)}`, refreshSeconds });
}

/** The report, an earlier version of it, or a working document. */
export async function documentPage(
  sessions: Sessions,
  opened: Opened,
  document: SessionDocument,
  exhibitId?: string,
): Promise<Response> {
  const evidence = await sessions.reportEvidence(opened.ownerId, document.id);
  const { body, headings } = toArticle(parseMarkdown(document.markdown), { evidence, opens });
  const panel = await openPanel(sessions, opened, document.id, exhibitId);
  const isResult = document.role === 'current_output' && opened.session.kind === 'report';
  return readerPage(opened, isResult ? '' : '/history', {
    name: isResult ? undefined : document.name,
    body: html`${isResult ? await notices(sessions, opened) : notTheResult(document, opened)}<article class="prose" data-version="${opened.base}/history/${document.id}">${body}</article>`,
    headings,
    overview: evidence && guide,
    panels: panel && [panel],
  });
}

function notTheResult({ role, name, createdAt }: SessionDocument, { base }: Opened): Markup {
  const what = {
    working: 'a working document',
    superseded_output: 'an earlier version',
    current_output: 'the summary',
  };
  return html`<p class="notice info"><strong>${name}</strong>: ${what[role]}, from ${day(createdAt.toISOString())}.
    <a href="${base}">Go to the result</a></p>`;
}

/** A dataset's summary has its fill rates, which the table shows, and then its limitations. */
function limitations({ markdown }: SessionDocument): Markup {
  const { body } = toArticle(parseMarkdown(markdown).slice(-2), { opens });
  return html`<section class="prose remarks">${body}</section>`;
}

const alerts = (session: Session): Markup =>
  html`${session.alerts.map(
    ({ severity, message, nextAction }) =>
      html`<p class="notice ${severity}">${message} ${withCommands(nextAction)}</p>`,
  )}`;

async function notices(sessions: Sessions, opened: Opened) {
  const { session, ownerId } = opened;
  const { id, kind, status, done } = session;
  const recheck = await sessions.rechecks.find(ownerId, id);
  const shown = kind === 'dataset' ? 'These are the rows so far.' : 'This is the last finished version.';
  const [state, step] = done ? ['has not finished', 'Resume it'] : ['is still at work', 'Watch it'];
  const unfinished = html`<p class="notice info">The session ${state}. ${shown} <a href="/session/${id}">${step}</a></p>`;
  return html`${status !== 'completed' && unfinished}${alerts(session)}${recheckNotice(opened, recheck)}`;
}

function noResult({ session: { id, kind, status, done }, findings, base }: Opened): Markup {
  const result = kind === 'dataset' ? 'table' : 'report';
  const atWork = [`The ${result} is on its way`, 'It appears here when it is ready.', 'Watch the session'];
  const kept = 'What it found is kept, and it can go on from there.';
  const ended: Partial<Record<Session['status'], string[]>> = {
    stopped: [`Stopped before the ${result} was made`, kept, 'Resume the session'],
    awaiting_input: ['Waiting for your answer', 'It spends nothing meanwhile.', 'Answer the checkpoint'],
    failed: ['The session failed', kept, 'Resume the session'],
    completed: [`No ${result}`, 'Webhound writes nothing that it has no quote for.', 'Steer and resume the session'],
  };
  const [heading, text, step] = (done && ended[status]) || atWork;
  return html`<div class="empty">
    <h2>${heading}</h2>
    <p>${text}</p>
    <p class="actions">
      <a class="button primary" href="/session/${id}">${step}</a>
      ${findings.skipped.length > 0 && html`<a class="button" href="${base}/skipped">See what was skipped</a>`}
    </p>
  </div>`;
}
