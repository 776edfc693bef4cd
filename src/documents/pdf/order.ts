import { type Line, sameBaseline } from './lines.ts';

/** The pieces on one baseline of one column. A row with several is a row of a table. */
export type Row = [Line, ...Line[]];

/**
 * Most PDFs draw their text in reading order, column after column, and that order is kept.
 * Some draw straight across the page. There, a stretch of rows that are all prose on both sides is read by column.
 */
export function rowsInReadingOrder(lines: Line[]): Row[] {
  const ordered: Row[] = [];
  let stretch: Row[] = [];
  const endStretch = () => {
    for (const row of areColumns(stretch) ? byColumn(stretch) : stretch) ordered.push(row);
    stretch = [];
  };
  for (const row of rowsOf(lines)) {
    const [first] = stretch;
    if (first && !fits(row, first)) endStretch();
    if (stretch.length > 0 || row.length > 1) stretch.push(row);
    else ordered.push(row);
  }
  endStretch();
  return ordered;
}

function rowsOf(lines: Line[]): Row[] {
  const rows: Row[] = [];
  for (const line of lines) {
    const row = rows.at(-1);
    if (row && sameBaseline(row[0], line)) row.push(line);
    else rows.push([line]);
  }
  return rows.map((row) => row.sort((one, other) => one.left - other.left));
}

const columnOf = (line: Line, first: Row): number =>
  Math.max(
    0,
    first.findLastIndex((head) => head.left - head.size * 2 <= line.left),
  );

/** Whether a row stays within the columns that the first row of a stretch set out. */
const fits = (row: Row, first: Row): boolean =>
  row[0].y > first[0].y && row.every((line) => line.right < (first[columnOf(line, first) + 1]?.left ?? Infinity));

function areColumns(stretch: Row[]): boolean {
  const lines = stretch.filter((row) => row.length > 1).flat();
  const wide = lines.filter((line) => line.right - line.left > line.size * 10);
  return lines.length >= 6 && wide.length > lines.length * 0.75;
}

function byColumn(stretch: Row[]): Row[] {
  const [first] = stretch;
  if (!first) return [];
  return stretch
    .flat()
    .sort((one, other) => columnOf(one, first) - columnOf(other, first))
    .map((line) => [line]);
}
