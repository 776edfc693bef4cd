import { escapeMarkdown } from '../../text/markdown.ts';
import type { Entry, Statement } from './draft.ts';

/** The citation marks of some claims. Empty when none of the ids names a claim. */
type MarksFor = (claimIds: string[]) => string;

/** A statement that leads to no quote is not shown. */
function renderStatement(statement: Statement | undefined, marksFor: MarksFor): string {
  const marks = statement && marksFor(statement.claimIds);
  if (!marks) return '';
  return `${statement.isInference ? '*Inference:* ' : ''}${escapeMarkdown(statement.text)} ${marks}`;
}

export const renderParagraph = ({ statements }: Extract<Entry, { kind: 'paragraph' }>, marksFor: MarksFor): string =>
  statements
    .map((statement) => renderStatement(statement, marksFor))
    .filter(Boolean)
    .join(' ');

export function renderTable({ columns, rows }: Extract<Entry, { kind: 'table' }>, marksFor: MarksFor): string {
  const body = rows.map(({ label, cells }) => [
    escapeMarkdown(label),
    ...cells.map((cell) => renderStatement(cell, marksFor) || '—'),
  ]);
  return [columns.map(escapeMarkdown), columns.map(() => '---'), ...body]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
