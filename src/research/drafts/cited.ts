import { splitWords } from '../../text/words.ts';
import type { Citation, DraftBlock, DraftStatement } from './read-draft.ts';

/** A cell with fewer words means little without its row's name. */
const SHORTEST_SENTENCE = 5;

const citationsIn = (statements: DraftStatement[]): Citation[] => statements.flatMap(({ citations }) => citations);
const creditsIn = (statements: DraftStatement[]): Citation[] => citationsIn(statements.filter(({ text }) => !text));
const orElse = (statement: DraftStatement, citations: Citation[]): DraftStatement =>
  statement.citations.length > 0 ? statement : { ...statement, citations };

/** A row may name its source in a column of its own. */
function rowStatements(row: DraftStatement[][]): DraftStatement[] {
  const [first = [], ...cells] = row;
  const label = first.map(({ text }) => text).join(' ');
  const isShort = (text: string) => splitWords(text).length < SHORTEST_SENTENCE;
  const credits = creditsIn(row.flat());
  const ofRow = credits.length > 0 ? credits : citationsIn(first);
  const rest = cells.flat().filter(({ text }) => text);
  const named = rest.map((cell) => (label && isShort(cell.text) ? { ...cell, text: `${label}: ${cell.text}` } : cell));
  return [...(isShort(label) && rest.length > 0 ? [] : first), ...named].map((cell) => orElse(cell, ofRow));
}

/** A sentence that ends in a colon cites for the list, table or quotation that it introduces. */
function leadIn(block: DraftBlock): Citation[] {
  const last = block.kind === 'paragraph' ? block.statements.at(-1) : undefined;
  return last && /[:：]$/.test(last.text) ? last.citations : [];
}

/** Every statement of a draft, in order. One with no citation of its own takes that of its row, credit line or lead-in. */
export function statementsIn(blocks: DraftBlock[]): DraftStatement[] {
  let introduced: Citation[] = [];
  return blocks.flatMap((block, at) => {
    if ('text' in block || block.kind === 'paragraph') introduced = [];
    if ('text' in block) return [];
    const next = blocks[at + 1];
    const own = block.kind === 'table' ? block.rows.flatMap(rowStatements) : block.statements;
    const isCredit = next && 'statements' in next && next.kind !== 'item' && next.statements.every(({ text }) => !text);
    const shared = [
      block.kind === 'quote' ? citationsIn(own) : [],
      isCredit ? creditsIn(next.statements) : [],
      introduced,
    ].find((citations) => citations.length > 0);
    const isLeadIn = leadIn(block).length > 0 && next && next.kind !== 'paragraph' && !('text' in next);
    if (isLeadIn) introduced = leadIn(block);
    // "As the manual says:" asserts nothing, but a lead-in with a figure does.
    const asserted =
      (isLeadIn && !/\d/.test(own.at(-1)?.text ?? '')) || isCaption(block, next) ? own.slice(0, -1) : own;
    return asserted.filter(({ text }) => text).map((statement) => orElse(statement, shared ?? []));
  });
}

/** A report names the source of an example on the line above it. That asserts nothing. */
const isCaption = (block: DraftBlock, next: DraftBlock | undefined): boolean =>
  block.kind === 'item' &&
  next?.kind === 'code' &&
  next.line === block.line + 1 &&
  !block.statements.some(({ text }) => /^[“"]|[.!?。]$/.test(text));
