import { type Draft, joinCells, type Run, raised, resolveLink } from '../blocks.ts';
import { TERM_LEVEL } from '../document.ts';
import { BLOCK_TAGS, isElement, isHeading, isText } from './dom.ts';
import { gridOf, isDataTable } from './tables.ts';

type Style = Pick<Draft, 'kind' | 'level'>;

/** Turns an element into blocks. It judges nothing: whatever text the element holds comes out. */
export function draftsOf(root: Element, base: string | undefined): Draft[] {
  const drafts: Draft[] = [];
  let runs: Run[] = [];
  let afterBreak = false;

  function endBlock(style: Style): void {
    if (runs.length > 0) drafts.push({ ...style, runs });
    runs = [];
  }

  function visit(node: Node, style: Style, url: string | undefined): void {
    if (isText(node)) {
      const blank = !node.data.trim();
      if (!blank || runs.length > 0) runs.push({ text: node.data, url });
      afterBreak &&= blank;
    }
    if (!isElement(node)) return;
    const tag = node.localName;
    if (tag === 'br') {
      // One break wraps a line. Two in a row are how older pages end a paragraph.
      if (afterBreak) endBlock(style);
      else if (runs.length > 0) runs.push({ text: ' ' });
      afterBreak = true;
    } else if (tag === 'sup' && /^\d[-−–]?\d+$/.test(`${runs.at(-1)?.text.slice(-1)}${node.textContent}`)) {
      runs.push({ text: raised(node.textContent ?? ''), url });
    } else if (tag === 'pre') {
      endBlock(style);
      drafts.push({ kind: 'code', runs: [{ text: codeOf(node) }] });
    } else if (tag === 'table' && isDataTable(node)) {
      endBlock(style);
      addTable(node);
    } else {
      const isBlock = BLOCK_TAGS.has(tag);
      const inner = isBlock ? styleOf(node, style) : style;
      const target = tag === 'a' ? resolveLink(node.getAttribute('href'), base) : url;
      if (isBlock) endBlock(style);
      for (let child = node.firstChild; child; child = child.nextSibling) visit(child, inner, target);
      if (isBlock) endBlock(inner);
    }
  }

  function addTable(table: Element): void {
    const flatten = (cell: Element | null | undefined): Run[] =>
      cell ? draftsOf(cell, base).flatMap((draft) => [{ text: ' ' }, ...draft.runs]) : [];
    drafts.push({ kind: 'paragraph', runs: flatten(table.querySelector('caption')) });
    for (const { isHeader, cells } of gridOf(table)) {
      drafts.push({ kind: isHeader ? 'header' : 'row', runs: joinCells(cells.map(flatten)) });
    }
  }

  visit(root, { kind: 'paragraph' }, undefined);
  endBlock({ kind: 'paragraph' });
  return drafts;
}

function styleOf(element: Element, outer: Style): Style {
  if (isHeading(element)) return { kind: 'heading', level: Number(element.localName[1]) };
  if (element.localName === 'dt') return { kind: 'heading', level: TERM_LEVEL };
  if (element.localName === 'li' || element.localName === 'dd') return { kind: 'item' };
  // A heading that was never closed must not claim the paragraphs after it.
  return outer.kind === 'heading' && element.localName === 'p' ? { kind: 'paragraph' } : outer;
}

/** Highlighters end lines with line feeds, with breaks or with one element a line. */
function codeOf(node: Node): string {
  if (!isElement(node)) return isText(node) ? node.data : '';
  if (node.localName === 'br') return '\n';
  const text = [...node.childNodes].map(codeOf).join('');
  return BLOCK_TAGS.has(node.localName) && !text.endsWith('\n') ? `${text}\n` : text;
}
