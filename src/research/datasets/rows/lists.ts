import type { Block, Link, ParsedDocument } from '../../../documents/document.ts';
import type { Span } from '../../../text/words.ts';
import { looksLikeName } from './names.ts';

const FEWEST_ENTRIES = 3;
const NUMBERING = /^(?:#?\d+[.)]|[-*•])\s+/;
const NAME_END = /:\s|\s[-–—|·]\s|\s\(|,\s(?!Inc|Ltd|LLC)|\s(?:is|are|was)\s|$/;
const NEXT_PAGE =
  /^(?:(?:next|older|more|load more|show more|weiter|suivant|siguiente)(?: page| results| entries)?\W*|[›»→>]+|下一页|次へ)$/i;

export interface Entry extends Span {
  name: string;
  /** The places of its blocks: one line, or a heading with what stands under it. */
  blocks: number[];
  url?: string;
}

export interface List {
  /** What introduces it: the page's first heading, its own heading, the line before it. */
  context: Block[];
  /** The place of a table's header. */
  header?: number;
  entries: Entry[];
}

/** The links of each block, by the block's place. */
function linksByBlock({ blocks, links }: ParsedDocument): Link[][] {
  const placed = links.filter((link) => link.offset !== undefined).sort((a, b) => (a.offset ?? 0) - (b.offset ?? 0));
  let next = 0;
  return blocks.map(({ end }) => {
    const from = next;
    while ((placed[next]?.offset ?? Infinity) < end) next += 1;
    return placed.slice(from, next);
  });
}

function entryName(line: string, kind: Block['kind'], links: Link[], keyCell: number): string | undefined {
  const cells = line.split(' | ');
  const text = (kind === 'row' ? (cells[keyCell] ?? cells.find((cell) => /\p{L}/u.test(cell)) ?? '') : line).replace(
    NUMBERING,
    '',
  );
  const linked = links.find((link) => link.text && text.startsWith(link.text))?.text;
  if (kind === 'paragraph' && !linked) return undefined;
  const name = linked ?? (kind === 'row' ? text : text.slice(0, text.search(NAME_END))).replace(/\[\w+\]/g, '').trim();
  const isOneWord = /^\p{L}[\p{L}\d.-]*$/u.test(name) && (linked !== undefined || kind === 'row');
  return (looksLikeName(name) || isOneWord) && !NEXT_PAGE.test(name) && !/^(previous|total)\b/i.test(name)
    ? name
    : undefined;
}

/** The lists of named things in a document: items, rows of tables, linked lines, and runs of headings. */
export function listsIn(document: ParsedDocument, namesKind: (text: string) => boolean): List[] {
  const { text, blocks } = document;
  const links = linksByBlock(document);
  const lists = new Map<string, List>();
  const headings: Block[] = [];
  let header: number | undefined;
  let keyCell = -1;
  let card: Entry | undefined;

  for (const [at, block] of blocks.entries()) {
    const line = text.slice(block.start, block.end);
    if (block.kind === 'heading') {
      while ((headings.at(-1)?.level ?? 0) >= (block.level ?? 1)) headings.pop();
      card = undefined;
    } else if (card) {
      card.blocks.push(at);
      card.url ??= links[at]?.find((link) => /\b(site|website|visit|profile)\b|^\S+\.\w+$/i.test(link.text))?.url;
    }
    if (block.kind === 'header')
      [header, keyCell] = [at, line.split(' | ').findIndex((cell) => /^name$/i.test(cell) || namesKind(cell))];
    else if (block.kind !== 'row') [header, keyCell] = [undefined, -1];

    const name =
      block.kind === 'header' || block.kind === 'code'
        ? undefined
        : entryName(line, block.kind, links[at] ?? [], keyCell);
    // A row with no header above it is a label and its value.
    if (name && line.includes(name) && (block.kind !== 'row' || header !== undefined || links[at]?.length)) {
      const start = block.start + line.indexOf(name);
      const url = links[at]?.find(
        (link) => link.text.includes(name) || /\b(site|website)\b|^\S+\.\w+$/i.test(link.text),
      )?.url;
      const entry = { name, start, end: start + name.length, blocks: [at], url };
      const key = `${headings.at(-1)?.start} ${block.kind} ${header}`;
      const leadIn = blocks[at - 1]?.kind === 'paragraph' || header !== undefined ? blocks.slice(at - 1, at) : [];
      const list = lists.get(key) ?? { context: [...headings, ...leadIn], header, entries: [] };
      lists.set(key, list);
      list.entries.push(entry);
      if (block.kind === 'heading') card = entry;
    }
    if (block.kind === 'heading') headings.push(block);
  }
  // Headings are the sections of an article, unless they are numbered or lead somewhere.
  const isSection = ({ blocks: [at = 0], url }: Entry) =>
    blocks[at]?.kind === 'heading' && !url && !NUMBERING.test(text.slice(blocks[at].start, blocks[at].end));
  return [...lists.values()]
    .map((list) => ({ ...list, entries: list.entries.filter((entry) => !isSection(entry)) }))
    .filter(({ entries }) => entries.length > 0);
}

/** A list needs some entries to be told from a page's furniture, unless it goes on from the page before. */
export const isLongEnough = ({ entries }: List, isContinued: boolean): boolean =>
  entries.length >= FEWEST_ENTRIES || (isContinued && entries.every((entry) => entry.url));

/** The pages that go on with a directory: "Next", and the numbers or letters of a pager. */
export function furtherPages({ links }: ParsedDocument, url: string): string[] {
  const origin = URL.parse(url)?.origin;
  const near = links.filter((link) => link.url !== url && URL.parse(link.url)?.origin === origin);
  const isPager = (link: Link) =>
    /^(?:(?:page )?\d{1,3}|[A-Z])$/i.test(link.text) &&
    link.url.toLowerCase().slice(origin?.length).includes(link.text.toLowerCase().replace('page ', ''));
  return near.filter((link) => NEXT_PAGE.test(link.text) || isPager(link)).map((link) => link.url);
}
