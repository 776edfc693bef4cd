import Papa from 'papaparse';
import readXlsxFile from 'read-excel-file/node';
import { assemble, collapse, type Draft, joinCells } from '../blocks.ts';
import type { ParsedDocument, Sheet } from '../document.ts';
import { decodeEntities } from '../html/dom.ts';
import { Refusal } from '../refusal.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const ROWS_SAMPLED = 50;

interface Line {
  /** From 1, as a spreadsheet shows it. */
  number: number;
  cells: string[];
}

const filled = (cells: string[]): number => cells.filter((cell) => cell.trim()).length;

/** The header is the first row that is nearly as wide as the table. What stands above it is a title or a note. */
function splitAtHeader(grid: string[][]): { above: Line[]; header?: Line; body: Line[] } {
  const lines = grid
    .map((cells, at) => ({ number: at + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => filled(cells) > 0);
  const width = Math.max(0, ...lines.slice(0, ROWS_SAMPLED).map(({ cells }) => filled(cells)));
  const at = lines.findIndex(({ cells }) => filled(cells) > width * 0.6);
  return { above: lines.slice(0, Math.max(0, at)), header: lines[at], body: lines.slice(at + 1) };
}

function readGrid(name: string | undefined, grid: string[][]): { sheet: Sheet; drafts: Draft[] } | undefined {
  const { above, header, body } = splitAtHeader(grid);
  if (!header) return undefined;
  const lines = [header, ...body];
  const width = lines.reduce((widest, { cells }) => Math.max(widest, cells.length), 0);
  const used = [...Array(width).keys()].filter((at) => lines.some(({ cells }) => cells[at]));
  const cellsOf = ({ cells }: Line) => used.map((at) => cells[at] ?? '');
  const draft = (kind: Draft['kind'], { number }: Line, cells: string[]): Draft => ({
    kind,
    sheet: name,
    row: number,
    runs: joinCells(cells.map((text) => [{ text }])),
  });
  return {
    sheet: { name: name ?? '', columns: cellsOf(header).map(collapse), rows: body.map(cellsOf) },
    drafts: [
      ...(name ? [{ kind: 'heading' as const, level: 2, runs: [{ text: name }] }] : []),
      ...above.map((line) => draft('paragraph', line, line.cells.filter(Boolean))),
      ...lines.map((line) => draft(line === header ? 'header' : 'row', line, cellsOf(line))),
    ],
  };
}

function documentOf(format: 'csv' | 'xlsx', grids: { name?: string; grid: string[][] }[]): ParsedDocument {
  const read = grids.flatMap(({ name, grid }) => readGrid(name, grid) ?? []);
  if (read.length === 0) throw new Refusal('empty_document', 'it has no rows');
  return {
    format,
    title: '',
    ...assemble(read.flatMap(({ drafts }) => drafts)),
    sheets: read.map(({ sheet }) => sheet),
  };
}

/** The delimiter that cuts most lines into the same number of cells. Papa's own guess is misled by a title or decimal commas. */
function delimiterOf(text: string): string {
  const fit = (delimiter: string) => {
    const widths = Papa.parse<string[]>(text, { delimiter, preview: ROWS_SAMPLED, skipEmptyLines: 'greedy' }).data.map(
      (row) => row.length,
    );
    const fits = widths.map((width) =>
      width > 1 ? widths.filter((other) => other === width).length + width / 1000 : 0,
    );
    const best = Math.max(0, ...fits);
    // A lone column whose names hold a comma here and there is still one column.
    return best * 2 > widths.length ? best : 0;
  };
  return DELIMITERS.reduce((best, delimiter) => (fit(delimiter) > fit(best) ? delimiter : best));
}

export function readCsv(source: string): ParsedDocument {
  const [hint = '', declared] = /^"?sep=(.)"?\r?\n/i.exec(source) ?? [];
  const text = source.slice(hint.length).replace(/\r\n?/g, '\n');
  const delimiter = declared ?? delimiterOf(text);
  // A space after the delimiter would hide the quote that opens the next cell.
  const tight = text.replace(/"(?:[^"]|"")*"|([,;|]) +(?=")/g, (match, mark) => (mark === delimiter ? mark : match));
  const { data, errors } = Papa.parse<string[]>(tight, { delimiter, newline: '\n' });
  const unclosed = errors.find(({ code }) => code === 'MissingQuotes');
  if (unclosed)
    throw new Refusal('corrupt_document', `a quotation mark in row ${(unclosed.row ?? 0) + 1} is never closed`);
  return documentOf('csv', [{ grid: data }]);
}

function textOf(cell: unknown): string {
  if (cell instanceof Date) return cell.toISOString().replace(/T00:00:00\.000Z$|\.000Z$/, '');
  // A spreadsheet shows fifteen digits, and stores noise beyond them.
  return typeof cell === 'number' ? String(Number(cell.toPrecision(15))) : String(cell ?? '');
}

function hiddenSheetsOf(workbookXml: string): string[] {
  const tags = workbookXml.match(/<(?:\w+:)?sheet(?:\s+[\w:]+\s*=\s*(?:"[^"]*"|'[^']*'))+/g) ?? [];
  return tags
    .filter((tag) => /\sstate\s*=\s*["'](?:hidden|veryHidden)["']/.test(tag))
    .map((tag) => decodeEntities(/\sname\s*=\s*(["'])(.*?)\1/.exec(tag)?.[2] ?? ''));
}

/** Hidden sheets are left out: whoever sends the workbook may not know that they are in it. */
export async function readXlsx(file: Buffer, workbookXml: string): Promise<ParsedDocument> {
  const sheets = await readXlsxFile(file).catch(() => {
    throw new Refusal('corrupt_document', 'it is not a sound XLSX workbook');
  });
  const hidden = hiddenSheetsOf(workbookXml);
  const shown = sheets.filter(({ sheet }) => !hidden.includes(sheet));
  if (hidden.length > 0 && shown.every(({ data }) => data.length === 0)) {
    throw new Refusal('empty_document', `it has rows only in hidden sheets (${hidden.join(', ')})`);
  }
  const grids = shown.map(({ sheet, data }) => ({ name: sheet, grid: data.map((row) => row.map(textOf)) }));
  const warning = `Hidden sheets were not read: ${hidden.join(', ')}. Unhide them to have them read.`;
  return { ...documentOf('xlsx', grids), warnings: hidden.length > 0 ? [warning] : undefined };
}
