import { type Block, type ParsedDocument, TERM_LEVEL } from '../documents/document.ts';
import { splitSentences } from './sentences.ts';
import type { Span } from './words.ts';

/** The unit of evidence: a stretch of a document's text that knows where it stands. */
export interface Passage extends Span {
  /** The headings and the defined term above it, outermost first. */
  headings: string[];
  /** For a row of a table, the row that names its columns. */
  columns?: string;
}

/** In characters, about 100 words: enough for one point, and little enough to read at a glance. */
const USUAL_LENGTH = 650;
/** A paragraph, a list of fields, or an example with its introduction stays whole up to this length. */
const LONGEST = 1500;
/** Preformatted text beyond this is a whole document, not an example. */
const LONGEST_CODE = 4000;

/** Joins neighbouring spans while they fit in `length`. */
function gather(spans: Span[], length: number): Span[] {
  const joined: Span[] = [];
  for (const { start, end } of spans) {
    const last = joined.at(-1);
    if (last && end - last.start <= length) last.end = end;
    else joined.push({ start, end });
  }
  return joined;
}

function cutLongBlock(text: string, block: Block): Span[] {
  if (block.end - block.start <= (block.kind === 'code' || block.kind === 'row' ? LONGEST_CODE : LONGEST))
    return [block];
  const sentences = splitSentences(text.slice(block.start, block.end));
  return gather(
    sentences.map(({ start, end }) => ({ start: block.start + start, end: block.start + end })),
    block.kind === 'code' ? LONGEST : USUAL_LENGTH,
  );
}

/** Follows the headings, terms and table header that are in force, block by block. */
function createOutline(text: string) {
  let open: { level: number; text: string }[] = [];
  let columns: string | undefined;
  let previous: Block | undefined;

  return (block: Block): Pick<Passage, 'headings' | 'columns'> & { isDefinition: boolean } => {
    const content = text.slice(block.start, block.end);
    if (block.kind === 'heading') {
      const level = block.level ?? 1;
      // Terms that follow each other share one definition.
      const twin = level === TERM_LEVEL && previous?.level === TERM_LEVEL ? open.at(-1)?.text : undefined;
      const label = twin && twin.length < USUAL_LENGTH ? `${twin}, ${content}` : content;
      open = [...open.filter((heading) => heading.level < level), { level, text: label }];
    }
    if (block.kind === 'paragraph' && open.at(-1)?.level === TERM_LEVEL) open.pop();
    if (block.kind !== 'row') columns = block.kind === 'header' ? content : undefined;
    previous = block;
    return { headings: open.map((heading) => heading.text), columns, isDefinition: open.at(-1)?.level === TERM_LEVEL };
  };
}

/** Cuts a document into passages that end at sentence ends and never cross a heading. */
export function splitPassages({ text, blocks }: Pick<ParsedDocument, 'text' | 'blocks'>): Passage[] {
  const passages: Passage[] = [];
  const locate = createOutline(text);
  let open: Passage | undefined;

  for (const [at, block] of blocks.entries()) {
    if (block.kind === 'data') continue;
    const { headings, columns, isDefinition } = locate(block);
    if (block.kind === 'heading' || block.kind === 'header' || open?.headings.length !== headings.length)
      open = undefined;
    if (block.kind === 'heading' || block.kind === 'header') continue;

    const [previous, next] = [blocks[at - 1], blocks[at + 1]];
    // Only a heading says that two paragraphs belong together, and a quote has one page or sheet to be found on.
    const standsAlone = headings.length === 0 && block.kind === 'paragraph' && previous?.kind !== 'code';
    if (standsAlone || block.page !== previous?.page || block.sheet !== previous?.sheet) open = undefined;
    const isField = block.kind === 'row' || (block.kind === 'item' && !isDefinition);
    for (const { start, end } of cutLongBlock(text, block)) {
      // The line that introduces an example goes with the example.
      const reach = block.kind !== 'code' && next?.kind === 'code' && end === block.end ? next.end : end;
      const followsText = block.kind === 'code' && previous?.kind !== 'code';
      const room = followsText ? LONGEST_CODE : isField ? LONGEST : USUAL_LENGTH;
      if (open && !columns && !open.columns && reach - open.start <= room) {
        open.end = end;
      } else {
        open = { start, end, headings, columns };
        passages.push(open);
      }
    }
  }
  return passages;
}

/** The headings and table header in force at a place in a document. */
export function findContext(
  { text, blocks }: Pick<ParsedDocument, 'text' | 'blocks'>,
  offset: number,
): Pick<Passage, 'headings' | 'columns'> {
  const locate = createOutline(text);
  let context: Pick<Passage, 'headings' | 'columns'> = { headings: [] };
  for (const block of blocks) {
    if (block.start > offset) break;
    context = locate(block);
  }
  return context;
}
