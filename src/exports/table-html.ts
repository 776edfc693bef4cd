import { html } from 'hono/html';
import type { Cell, Table, Typed, Value } from '../research/datasets/table.ts';
import type { Evidence } from '../research/results.ts';

type Markup = ReturnType<typeof html>;

function textOf(value: Value): string {
  if (Array.isArray(value)) return value.map(textOf).join('; ');
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

function withTerms({ value, currency, unit, plan, period }: Typed): string {
  const terms = [currency ?? unit, plan, period].filter(Boolean).join(', ');
  return terms ? `${textOf(value)} (${terms})` : textOf(value);
}

const quoteOf = ({ quote, url }: Evidence): Markup =>
  html`<blockquote>${quote}<br>${/^https?:/.test(url) ? html`<a href="${url}" rel="noreferrer">${url}</a>` : url}</blockquote>`;

/** A value opens to show its quotes, and those of its rivals. */
function cellOf(cell: Cell | undefined): Markup {
  if (!cell || cell.value === null) return html`<td class="muted" title="${cell?.reason}">—</td>`;
  if (cell.evidence.length === 0) return html`<td dir="auto">${withTerms(cell)}</td>`;
  return html`<td dir="auto"><details>
    <summary>${withTerms(cell)}${cell.rivals.length > 0 && html` <em>(disputed)</em>`}</summary>
    ${cell.evidence.map(quoteOf)}
    ${cell.rivals.map((rival) => html`<p>Also given: ${withTerms(rival)}</p>${rival.evidence.map(quoteOf)}`)}
  </details></td>`;
}

export const datasetTable = ({ schema: { columns }, rows }: Table): Markup => html`
  <table class="dataset">
    <thead><tr>${columns.map(({ name }) => html`<th scope="col" dir="auto">${name}</th>`)}</tr></thead>
    <tbody>${rows.map(({ cells }) => html`<tr>${columns.map(({ name }) => cellOf(cells[name]))}</tr>`)}</tbody>
  </table>`;
