import { html } from 'hono/html';
import type { Session } from '../../sessions/contract.ts';
import type { Message, Note, NoteStatus } from '../../sessions/steering.ts';
import { dollarField, type Refusal } from '../forms.ts';
import { errorNotice, type Markup } from '../layout.ts';
import { fileField, keptFileBoxes } from '../uploads.ts';
import type { Action } from './actions.ts';
import { isAtWork } from './facts.ts';
import { pageLink } from './progress.ts';

export interface RefusedAction extends Refusal {
  action: Action;
}

const NOTE_STATES: Record<NoteStatus, string> = {
  pending: 'Note, waiting for the planner',
  seen_by_planner: 'Note, seen by the planner',
  dismissed: 'Note, dismissed',
};

/** What one form needs to be drawn again after a refusal, which leaves the others as they are. */
function stateOf(action: Action, { id }: Session, refused?: RefusedAction) {
  const own = refused?.action === action ? refused : undefined;
  return {
    attributes: html`id="${action}-form" method="post" action="/session/${id}/${action}"`,
    notice: own && html`<div data-stays tabindex="-1" autofocus>${errorNotice(own.error)}</div>`,
    typed: (name: string) => own?.typed.get(name) ?? '',
    isRefused: own !== undefined,
  };
}

export const actionButton = (action: Action, session: Session, label: string, look = ''): Markup =>
  html`<form ${stateOf(action, session).attributes}><button class="${look}">${label}</button></form>`;

export function checkpoint(session: Session, refused?: RefusedAction): Markup | false {
  const { attributes, notice, typed, isRefused } = stateOf('answer', session, refused);
  const question = session.alerts.find(({ code }) => code === 'awaiting_input')?.message;
  if (session.status !== 'awaiting_input' && !isRefused) return false;
  return html`
    <form class="box checkpoint" ${attributes}>
      <h2>It has paused to ask you</h2>
      <p dir="auto">${question}</p>
      ${notice}
      <label for="answer">Your answer <span class="muted">Leave it empty to go on as planned.</span></label>
      <textarea id="answer" name="answer" rows="2" dir="auto">${typed('answer')}</textarea>
      <div class="actions"><button class="primary">Go on</button><span class="muted">It spends nothing while it waits.</span></div>
    </form>`;
}

export function budgetForm(session: Session, billing: Markup, refused?: RefusedAction): Markup {
  const { attributes, notice, typed, isRefused } = stateOf('budget', session, refused);
  return html`
    <form class="box" ${attributes}>
      <h2 class="eyebrow">Dig deeper</h2>
      ${notice}
      <input type="hidden" name="budget_seen" value="${session.budget}">
      <label class="visually-hidden" for="amount">Dollars to add</label>
      <div class="inline">
        ${dollarField('amount', isRefused ? typed('amount') : 1, 'billing')}
        <button>${isAtWork(session) ? 'Add budget' : 'Add budget and resume'}</button>
      </div>
      <div id="billing" class="muted">${billing}</div>
    </form>`;
}

export function steering(session: Session, history: (Message | Note)[], refused?: RefusedAction): Markup {
  const [steer, note] = [stateOf('steer', session, refused), stateOf('note', session, refused)];
  const isAsking = session.status === 'awaiting_input';
  const past = history.filter((said) => !(isAsking && 'role' in said && said.role === 'assistant'));
  const effect = session.done ? 'It is kept until you resume.' : 'The session plans anew at once.';
  return html`
    <section id="steering" class="box" aria-labelledby="steering-heading">
      <h2 id="steering-heading" class="eyebrow">Steer</h2>
      <form ${steer.attributes}>
        ${steer.notice}
        <label for="guidance">Add to the task</label>
        <textarea id="guidance" name="guidance" rows="2" required dir="auto" placeholder="Also find out…">${steer.typed('guidance')}</textarea>
        <div class="actions"><button>Send</button><span class="muted">${effect}</span></div>
      </form>
      <details id="add-note" ${note.isRefused && 'open'}>
        <summary>Add a note</summary>
        <form ${note.attributes}>
          ${note.notice}
          <p class="muted">A lead for the next planning step. It interrupts nothing and is never evidence.
            With no address, its words go into a web search.</p>
          <label for="note">Note</label>
          <textarea id="note" name="note" rows="2" required dir="auto">${note.typed('note')}</textarea>
          <label for="url">Page to read <span class="muted">optional</span></label>
          <input id="url" name="url" type="url" placeholder="https://" value="${note.typed('url')}">
          <div class="actions"><button>Save note</button></div>
        </form>
      </details>
      ${filesForm(session, refused)}
      ${past.length > 0 && html`<ul id="history" class="rows history">${past.map(entry)}</ul>`}
    </section>`;
}

function filesForm(session: Session, refused?: RefusedAction): Markup | false {
  const { attributes, notice, isRefused } = stateOf('files', session, refused);
  if (!session.done && !isRefused) return false;
  return html`
    <details id="add-files" ${isRefused && 'open'}>
      <summary>Add files</summary>
      <form ${attributes} enctype="multipart/form-data">
        ${notice}
        <label for="files">Your files <span class="muted">such as a page that it could not read</span></label>
        ${fileField}
        <div data-stays>${isRefused && refused && keptFileBoxes(refused.typed)}</div>
        <div class="actions"><button>Resume with these files</button></div>
      </form>
    </details>`;
}

const entry = (said: Message | Note): Markup =>
  'role' in said
    ? html`<li id="said-${said.id}"><small>${said.role === 'user' ? 'You' : 'It asked'}</small><p dir="auto">${said.text}</p></li>`
    : html`<li id="said-${said.id}"><small>${NOTE_STATES[said.status]}</small><p dir="auto">${said.summary}</p>
        ${said.urls.map((url) => html`<p>${pageLink(url)}</p>`)}</li>`;
