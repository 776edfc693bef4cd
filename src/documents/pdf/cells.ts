import type { Row } from './order.ts';

interface Span {
  left: number;
  right: number;
}

const overlaps = (one: Span, other: Span): boolean => one.left < other.right && other.left < one.right;

/** The cells of each row that has several. A PDF draws nothing for an empty cell, so its place is found by position. */
export function cellsOfRows(rows: Row[]): Map<Row, string[]> {
  return new Map(
    tablesOf(rows).flatMap((table) => {
      const columns = joinHalves(columnsOf(table), table);
      return table.map((row) => [row, place(row, columns)] as const);
    }),
  );
}

function tablesOf(rows: Row[]): Row[][] {
  const tables: Row[][] = [];
  for (const [index, row] of rows.entries()) {
    if (row.length === 1) continue;
    const before = rows[index - 1];
    if (before && before.length > 1 && before[0].y < row[0].y) tables.at(-1)?.push(row);
    else tables.push([row]);
  }
  return tables;
}

/** Narrow cells come first, so that one which spans several columns does not make one of them. */
function columnsOf(table: Row[]): Span[] {
  const columns: Span[] = [];
  for (const cell of table.flat().sort((one, other) => one.right - one.left - (other.right - other.left))) {
    const [column, second] = columns.filter((known) => overlaps(known, cell));
    if (!column) columns.push({ left: cell.left, right: cell.right });
    else if (!second) {
      column.left = Math.min(column.left, cell.left);
      column.right = Math.max(column.right, cell.right);
    }
  }
  return columns.sort((one, other) => one.left - other.left);
}

/** A heading set left and figures set right need not overlap. Neighbours that no row fills both of are one column. */
function joinHalves(columns: Span[], table: Row[]): Span[] {
  const fills = (row: Row, column: Span) => row.some((cell) => overlaps(cell, column));
  const joined: Span[] = [];
  for (const column of columns) {
    const last = joined.at(-1);
    if (last && !table.some((row) => fills(row, last) && fills(row, column))) last.right = column.right;
    else joined.push({ ...column });
  }
  return joined;
}

/** A row that does not fit the columns, such as a caption or a second table's, stays as it was drawn. */
function place(row: Row, columns: Span[]): string[] {
  const places = row.map((cell) => columns.findIndex((column) => overlaps(column, cell)));
  const texts = row.map(({ text }) => text);
  if (places.includes(-1) || new Set(places).size < row.length) return texts;
  return columns.map((_, index) => texts[places.indexOf(index)] ?? '');
}
