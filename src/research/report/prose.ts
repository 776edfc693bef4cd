import { escapeMarkdown } from '../../text/markdown.ts';
import type { Entry, Statement } from './draft.ts';

/** The citation marks of a statement. Empty when none of its ids names a claim. */
type MarksFor = (statement: Statement) => string;

/** A statement that leads to no quote is shown only with a warning. */
function renderStatement(statement: Statement | undefined, marksFor: MarksFor): string {
  if (!statement) return '';
  const { text, isInference, warning, isLabel } = statement;
  const marks = marksFor(statement);
  if (!marks && !warning && !isLabel) return '';
  return [isInference && '*Inference:*', escapeMarkdown(text), marks, warning && `**(${escapeMarkdown(warning)})**`]
    .filter(Boolean)
    .join(' ');
}

const renderStatements = (statements: Statement[], marksFor: MarksFor): string =>
  statements
    .map((statement) => renderStatement(statement, marksFor))
    .filter(Boolean)
    .join(' ');

const tableOf = ([head = [], ...body]: string[][]): string =>
  [head, head.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

export const renderParagraph = ({ statements }: Extract<Entry, { kind: 'paragraph' }>, marksFor: MarksFor): string =>
  renderStatements(statements, marksFor);

export const renderList = ({ items }: Extract<Entry, { kind: 'list' }>, marksFor: MarksFor): string =>
  items.map((item) => `- ${renderStatements(item, marksFor)}`).join('\n');

export const renderGrid = ({ rows }: Extract<Entry, { kind: 'grid' }>, marksFor: MarksFor): string =>
  tableOf(rows.map((cells) => cells.map((cell) => renderStatements(cell, marksFor))));

export function renderTable({ columns, rows }: Extract<Entry, { kind: 'table' }>, marksFor: MarksFor): string {
  const body = rows.map(({ label, cells }) => [
    escapeMarkdown(label),
    ...cells.map((cell) => renderStatement(cell, marksFor) || '—'),
  ]);
  return tableOf([columns.map(escapeMarkdown), ...body]);
}
