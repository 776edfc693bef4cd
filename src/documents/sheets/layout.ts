export const ROWS_SAMPLED = 50;

export interface Line {
  /** From 1, as a spreadsheet shows it. */
  number: number;
  cells: string[];
}

export interface Layout {
  /** Titles and notes. */
  above: Line[];
  header: Line;
  body: Line[];
  /** The lines of the body that stand for things: all but a row of units and a row of totals. */
  records: Line[];
}

const UNIT = /^(?:[\p{Sc}%-]|[([]\D{1,12}[)\]])?$/u;
const TOTAL = /^(?:(?:grand )?totals?|sum):?$/i;

const filled = (cells: string[]): number => cells.filter(Boolean).length;

/** The header is the first row that is nearly as wide as the table. */
export function layoutOf(grid: string[][]): Layout | undefined {
  const lines = grid
    .map((cells, at) => ({ number: at + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => filled(cells) > 0);
  const width = widthOf(lines.slice(0, ROWS_SAMPLED));
  const at = lines.findIndex(({ cells }) => filled(cells) > width * 0.6);
  const header = lines[at];
  if (!header) return undefined;
  const body = lines.slice(at + 1);
  const hasUnits = body.length > 1 && body[0]?.cells.every((cell) => UNIT.test(cell));
  const records = body.slice(hasUnits ? 1 : 0);
  return { above: lines.slice(0, at), header, body, records: endsInTotals(records) ? records.slice(0, -1) : records };
}

/** The columns that hold anything. */
export function usedColumns(lines: Line[]): number[] {
  const width = lines.reduce((widest, { cells }) => Math.max(widest, cells.length), 0);
  return [...Array(width).keys()].filter((at) => lines.some(({ cells }) => cells[at]));
}

/** The longest unbroken run of cells, so that a second table to the side does not add to the width. */
function widthOf(lines: Line[]): number {
  const used = usedColumns(lines);
  let longest = 0;
  for (const { cells } of lines) {
    let run = 0;
    for (const at of used) {
      run = cells[at] ? run + 1 : 0;
      longest = Math.max(longest, run);
    }
  }
  return longest;
}

/** Total is also a name, so the row must hold the sum of a column. */
function endsInTotals(lines: Line[]): boolean {
  const last = lines.at(-1)?.cells ?? [];
  if (!TOTAL.test(last.find(Boolean) ?? '')) return false;
  const amountOf = (cell = '') => Number(cell.replace(/,(?=\d\d?$)/, '.').replace(/\.(?=.*\.)|[^\d.-]/g, ''));
  const sumOf = (at: number) => lines.slice(0, -1).reduce((sum, { cells }) => sum + amountOf(cells[at]), 0);
  return last.some((cell, at) => /\d/.test(cell) && Math.abs(amountOf(cell) - sumOf(at)) < 0.01);
}
