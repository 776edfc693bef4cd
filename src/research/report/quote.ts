import type { ParsedDocument } from '../../documents/document.ts';
import { codeBlock, escapeMarkdown } from '../../text/markdown.ts';
import { findContext } from '../../text/passages.ts';
import type { Evidence } from '../results.ts';
import type { SourceRecord } from '../state.ts';

const LONGEST_LABEL = 90;

function shorten(label: string): string {
  const letters = [...label];
  return letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL).join('')}…` : label;
}

export const nameOf = (source: SourceRecord): string =>
  escapeMarkdown(shorten(source.party === 'user' ? source.url.replace(/^file:/, '') : source.title));

/** The quote as its source sets it out: stretches of prose, and examples as code. */
function layOut({ start, end }: Evidence, { text, blocks }: ParsedDocument): { isCode: boolean; text: string }[] {
  const parts: { isCode: boolean; text: string }[] = [];
  for (const block of blocks.filter((it) => it.end > start && it.start < end)) {
    const [isCode, last] = [block.kind === 'code', parts.at(-1)];
    const content = text.slice(Math.max(start, block.start), Math.min(end, block.end));
    const separator = isCode ? '\n\n' : block.kind === 'paragraph' && /[.!?:]$/.test(last?.text ?? '') ? ' ' : ' • ';
    if (last?.isCode === isCode) last.text += separator + content;
    else parts.push({ isCode, text: content });
  }
  return parts.length > 0 ? parts : [{ isCode: false, text: text.slice(start, end) }];
}

/** The site, its version and the heading say what a quote such as "Default: 5" is about. */
function credit(evidence: Evidence, source: SourceRecord, document: ParsedDocument): string {
  const { headings, columns } = findContext(document, evidence.start);
  const heading = headings.at(-1);
  const details = [
    source.site && !source.title.includes(source.site) && source.site,
    evidence.location,
    heading && !document.title.includes(heading) && `under “${shorten(heading)}”`,
    columns && `columns: ${columns}`,
    source.publishedAt,
    source.party === 'first' && 'own site',
  ];
  return [`*${nameOf(source)}*`, ...details.flatMap((detail) => (detail ? escapeMarkdown(detail) : []))].join(', ');
}

/** The credit and its citation `marks` follow the opening words, and any example stands below them. */
export function renderQuote(evidence: Evidence, source: SourceRecord, document: ParsedDocument, marks: string): string {
  const parts = layOut(evidence, document);
  const [first = '', ...rest] = parts.map(({ isCode, text }) =>
    isCode ? codeBlock(text) : `“${escapeMarkdown(text)}”`,
  );
  const cited = `${credit(evidence, source, document)} ${marks}`;
  return (parts[0]?.isCode ? [cited, first, ...rest] : [`${first} — ${cited}`, ...rest]).join('\n');
}
