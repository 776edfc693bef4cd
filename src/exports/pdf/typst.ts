import { cellsOf, type Part, textOf } from '../tree.ts';

/** A table with more columns than this is set one row at a time, or its cells would be too narrow to read. */
const MOST_COLUMNS = 8;
/** Typst refuses a longer address, which stays text. */
const LONGEST_LINK = 8000;
const STARTS_RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;

/** The only way by which text gets into the source, so that none of it can be markup or code. */
const literal = (text: string): string =>
  `"${text
    .replace(/[\\"]/g, '\\$&')
    .replace(/\r?\n/g, '\\n')
    .replace(/\p{Cc}/gu, ' ')}"`;

const directed = (part: Part, body: string): string =>
  STARTS_RIGHT_TO_LEFT.test(textOf(part)) ? `#block(width: 100%)[#set text(dir: rtl);${body}]` : body;

function tableOf(rows: string[][]): string {
  const [headings = [], ...body] = rows;
  const cells = (row: string[]) => row.map((cell) => `[${cell}],`).join('');
  const bold = (cell: string) => `#strong[${cell}]`;
  if (headings.length <= MOST_COLUMNS) {
    return `#table(columns: ${headings.length}, table.header(${cells(headings.map(bold))}), ${cells(body.flat())})`;
  }
  const record = (row: string[]) => cells(row.flatMap((cell, at) => [bold(headings[at] ?? ''), cell]));
  return body.map((row) => `#table(columns: (1fr, 3fr), ${record(row)})`).join('');
}

function render(part: Part, document: number): string {
  const { type, tag, content, href = '', children, sourceNumber } = part;
  const each = (parts: Part[]) => parts.map((child) => render(child, document));
  if (type === 'table') return tableOf(cellsOf(part).map(each));
  const inner = each(children).join('');
  switch (type) {
    case 'heading':
      return directed(part, `#heading(level: ${tag.slice(1)})[${inner}]`);
    case 'paragraph':
      return `${directed(part, inner)}#parbreak()`;
    case 'bullet_list':
      return `#list(tight: false, ${inner})`;
    case 'ordered_list':
      return `#enum(tight: false, ${inner})`;
    case 'list_item':
      return `[${sourceNumber ? `#metadata(none)<source-${document}-${sourceNumber}>` : ''}${inner}],`;
    case 'citation':
      return `#link(<source-${document}-${content}>, ${literal(textOf(part))})`;
    case 'link':
      return href.length > LONGEST_LINK ? inner : `#link(${literal(href)})[${inner}]`;
    case 'strong':
      return `#strong[${inner}]`;
    case 'em':
      return `#emph[${inner}]`;
    case 'fence':
    case 'code_block':
    case 'code_inline':
      return `#raw(block: ${type !== 'code_inline'}, ${literal(content.trimEnd())})`;
    default:
      return children.length > 0 ? inner : `#${literal(textOf(part))}`;
  }
}

export interface Layout {
  title: string;
  date: Date;
  isLandscape: boolean;
}

/** Typst source for parsed documents, each from a new page. */
export function toTypst(documents: Part[][], { title, date, isLandscape }: Layout): string {
  const day = `year: ${date.getUTCFullYear()}, month: ${date.getUTCMonth() + 1}, day: ${date.getUTCDate()}`;
  const bodies = documents.map((parts, at) => parts.map((part) => render(part, at)).join('\n'));
  return `#set document(title: ${literal(title)}, date: datetime(${day}))
#set page(paper: "a4", flipped: ${isLandscape}, margin: 2cm, numbering: "1")
#set text(size: 10.5pt)
#set table(stroke: 0.5pt + luma(190))
#show heading: set block(above: 1.5em, below: 0.9em)
#show link: set text(fill: rgb("#9c4410"))
${bodies.join('\n#pagebreak()\n')}`;
}
