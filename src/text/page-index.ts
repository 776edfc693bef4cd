import type { ParsedDocument } from '../documents/document.ts';
import { buildIndex, type TermIndex } from './bm25.ts';
import { fingerprint } from './fingerprint.ts';
import { termsOf } from './index-terms.ts';
import { type Passage, splitPassages } from './passages.ts';

export type Indexable = Pick<ParsedDocument, 'title' | 'siteName' | 'text' | 'blocks' | 'links'>;

/** What ranking needs of a page, without its text. It is derived from the page, and never stored. */
export interface PageIndex {
  passages: Passage[];
  /** Of the passages, in their order. Each has the terms of its site, title and headings too. */
  terms: TermIndex;
  /** A MinHash sketch, for telling reprints. */
  fingerprint: number[];
}

const MARKDOWN_LINK_TARGET = /\]\(http[^\s)]*\)/g;
const IDENTIFIER = /\b[A-Za-z]\w*_\w+/g;

export const withoutLinkTargets = (markdown: string): string => markdown.replace(MARKDOWN_LINK_TARGET, ']');

/** An identifier such as `max_wal_size` is a term as a whole, beside its parts. */
export const searchTerms = (text: string): string[] => [
  ...termsOf(text),
  ...(text.match(IDENTIFIER) ?? []).map((identifier) => identifier.toLowerCase()),
];

/** A table of contents or a list of links has a question's words, and never its answer. */
function withoutNavigation(passages: Passage[], { text, blocks, links }: Indexable): Passage[] {
  const headings = new Set(
    blocks.flatMap(({ kind, start, end }) => (kind === 'heading' ? text.slice(start, end) : [])),
  );
  const labels = new Map(links.map((link) => [link.offset, link.text]));
  return passages.filter(({ start, end }) => {
    let [offset, prose] = [start, 0];
    for (const line of text.slice(start, end).split('\n')) {
      if (!headings.has(line) && labels.get(offset) !== line) prose += line.length;
      offset += line.length + 1;
    }
    return prose * 2 >= end - start;
  });
}

export function indexPage(page: Indexable): PageIndex {
  const { title, siteName = '', text } = page;
  const passages = withoutNavigation(splitPassages(page), page);
  const pageTerms = searchTerms(`${siteName}\n${title}`);
  const terms = passages.map(({ start, end, headings, columns = '' }) => {
    const path = headings.filter((heading) => !title.includes(heading));
    // The nearest heading counts twice: the entry for a setting outranks one that only mentions it.
    const context = [...path, ...path.slice(-1), columns];
    return [...pageTerms, ...searchTerms(withoutLinkTargets([...context, text.slice(start, end)].join('\n')))];
  });
  return { passages, terms: buildIndex(terms), fingerprint: fingerprint(text) };
}
