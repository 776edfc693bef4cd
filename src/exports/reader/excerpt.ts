import { html } from 'hono/html';
import type { Block, ParsedDocument } from '../../documents/document.ts';
import type { Span } from '../../text/words.ts';
import type { Markup } from './markup.ts';

export type StoredText = Pick<ParsedDocument, 'text' | 'blocks'>;

const CONTEXT = { characters: 240, blocks: 2 };
const CELL_BREAK = ' | ';
/** Text with no space this near, such as Chinese, is cut anywhere. */
const LONGEST_WORD = 30;

/** The nearest place from `at`, in the direction of `step`, that cuts no word and no character in two. */
export function wordEdge(text: string, at: number, step: 1 | -1): number {
  for (let edge = at; Math.abs(edge - at) < LONGEST_WORD; edge += step) {
    if (edge <= 0 || edge >= text.length) return edge <= 0 ? 0 : text.length;
    if (/\s/.test(text.charAt(edge))) return edge;
  }
  return /[\udc00-\udfff]/.test(text.charAt(at)) ? at + step : at;
}

const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

/** A quote with enough on each side to tell what it is about, and little enough to leave it in sight on a phone. */
export function around({ text, blocks }: StoredText, quote: Span): Span {
  const before = blocks.filter(({ end }) => end <= quote.start).at(-CONTEXT.blocks);
  const after = blocks.filter(({ start }) => start >= quote.end).at(CONTEXT.blocks - 1);
  return {
    start: Math.max(before?.start ?? 0, wordEdge(text, quote.start - CONTEXT.characters, -1)),
    end: Math.min(after?.end ?? text.length, wordEdge(text, quote.end + CONTEXT.characters, 1)),
  };
}

const isTabular = (block?: Block): boolean => block?.kind === 'row' || block?.kind === 'header';

/** The blocks in a window, with the rows of one table together and under their header. */
function groupsIn(blocks: Block[], window: Span): Block[][] {
  const groups: Block[][] = [];
  let header: Block | undefined;
  for (const block of blocks) {
    if (block.kind !== 'row') header = block.kind === 'header' ? block : undefined;
    if (!overlap(block, window)) continue;
    const last = groups.at(-1);
    if (block.kind !== 'row') groups.push([block]);
    else if (isTabular(last?.[0])) last?.push(block);
    else groups.push(header ? [header, block] : [block]);
  }
  return groups;
}

/**
 * A window on a stored source, set out in its own paragraphs and tables, with the quotes highlighted.
 * With `anchorAt`, the highlight that starts at that place has the id "quote".
 */
export function excerpt({ text, blocks }: StoredText, window: Span, quotes: Span[], anchorAt?: number): Markup {
  const ordered = quotes.toSorted((a, b) => a.start - b.start);
  let anchor = anchorAt;

  function highlighted({ start, end }: Span): Markup {
    const pieces: Markup[] = [];
    let done = start;
    for (const quote of ordered) {
      const [from, to] = [Math.max(done, quote.start), Math.min(end, quote.end)];
      if (from >= to) continue;
      const isAnchor = anchor !== undefined && to > anchor;
      if (isAnchor) anchor = undefined;
      pieces.push(html`${text.slice(done, from)}<mark${isAnchor && html` id="quote"`}>${text.slice(from, to)}</mark>`);
      done = to;
    }
    return html`${pieces}${text.slice(done, end)}`;
  }

  function tableRow(row: Block): Markup {
    let start = row.start;
    const cells = text.slice(row.start, row.end).split(CELL_BREAK);
    return html`<tr>${cells.map(({ length }) => {
      const content = highlighted({ start, end: start + length });
      start += length + CELL_BREAK.length;
      return row.kind === 'header' ? html`<th scope="col">${content}</th>` : html`<td>${content}</td>`;
    })}</tr>`;
  }

  function passage(block: Block): Markup {
    const [start, end] = [Math.max(block.start, window.start), Math.min(block.end, window.end)];
    const content = html`${start > block.start && '…'}${highlighted({ start, end })}${end < block.end && ' …'}`;
    return block.kind === 'code'
      ? html`<pre>${content}</pre>`
      : html`<p class="${block.kind}" dir="auto">${content}</p>`;
  }

  const groups = groupsIn(blocks, window);
  const firstData = groups.find(([first]) => first?.kind === 'data');
  return html`${groups.map((group) => {
    if (isTabular(group[0])) return html`<div class="scrolls" tabindex="0"><table>${group.map(tableRow)}</table></div>`;
    const note = group === firstData && html`<p class="muted">Structured data, which the page does not display:</p>`;
    return html`${note}${group.map(passage)}`;
  })}`;
}
