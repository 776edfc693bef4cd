import { type Block, type ParsedDocument, TERM_LEVEL } from '../documents/document.ts';
import { splitSentences } from './sentences.ts';
import type { Span } from './words.ts';

export interface PassageSpan extends Span {
  /** The headings above it, outermost first. */
  headings: string[];
  /** For rows of a table, the row that names its columns. */
  columns?: string;
}

/** About 250 words. Short blocks are gathered up to half of that, so that a passage keeps to one point. */
const LONGEST_PASSAGE = 1500;
const GATHER_UP_TO = 750;

function pieces(text: string, block: Block): Span[] {
  if (block.end - block.start <= LONGEST_PASSAGE) return [block];
  const parts: Span[] = [];
  for (const { start, end } of splitSentences(text.slice(block.start, block.end))) {
    const last = parts.at(-1);
    if (last && block.start + end - last.start <= LONGEST_PASSAGE * 0.7) last.end = block.start + end;
    else parts.push({ start: block.start + start, end: block.start + end });
  }
  return parts;
}

/** Cuts a document into passages that end at sentence ends and never cross a heading. */
export function splitPassages({ text, blocks }: Pick<ParsedDocument, 'text' | 'blocks'>): PassageSpan[] {
  const passages: PassageSpan[] = [];
  let outline: { level: number; text: string }[] = [];
  let columns: string | undefined;
  let open: PassageSpan | undefined;

  for (const block of blocks) {
    if (block.kind === 'data') continue;
    const content = text.slice(block.start, block.end);
    if (block.kind === 'heading') {
      const level = block.level ?? 1;
      outline = [...outline.filter((heading) => heading.level < level), { level, text: content }];
    }
    if (block.kind === 'paragraph' && outline.at(-1)?.level === TERM_LEVEL) {
      outline.pop();
      open = undefined;
    }
    if (block.kind !== 'row') columns = block.kind === 'header' ? content : undefined;
    if (block.kind === 'heading' || block.kind === 'header') {
      open = undefined;
      continue;
    }
    for (const { start, end } of pieces(text, block)) {
      // A list or an example belongs with the line that introduces it.
      const room = block.kind === 'item' || block.kind === 'code' ? LONGEST_PASSAGE : GATHER_UP_TO;
      if (open && open.columns === columns && end - open.start <= room) {
        open.end = end;
      } else {
        open = { start, end, headings: outline.map((heading) => heading.text), columns };
        passages.push(open);
      }
    }
  }
  return passages;
}
