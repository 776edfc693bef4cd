import { Refusal } from '../refusal.ts';

const MAX_SPAN = 50;
/** Merged cells are repeated, so a small table can spread over millions of places. */
const MAX_PLACES = 1_000_000;
const MAX_CELL_CHARACTERS = 500;

const rowsOf = (table: Element): Element[] =>
  [...table.querySelectorAll('tr')].filter((row) => row.closest('table') === table);
const cellsOf = (row: Element): Element[] => [...row.children].filter((cell) => /^t[dh]$/.test(cell.localName));
const spanOf = (cell: Element, name: string): number =>
  Math.min(MAX_SPAN, Math.max(1, Number.parseInt(cell.getAttribute(name) ?? '', 10) || 1));

/** Whether a table holds values in rows and columns, as opposed to laying out a page. */
export function isDataTable(table: Element): boolean {
  if (/^(presentation|none)$/.test(table.getAttribute('role') ?? '') || table.querySelector('h1')) return false;
  const rows = rowsOf(table).map(cellsOf);
  if (!rows.some((cells) => cells.length > 1)) return false;
  const cells = rows.flat();
  if (rows.length > 1 && cells.some((cell) => cell.localName === 'th')) return true;
  if (table.querySelector(rows.length > 1 ? 'table, pre, li + li a' : 'table, pre, p, div, ul, h2, h3')) return false;
  return cells.every((cell) => (cell.textContent ?? '').replace(/\s+/g, ' ').length <= MAX_CELL_CHARACTERS);
}

/** The rows, with a merged cell repeated in each place that it covers, so that every row reads by itself. */
export function gridOf(table: Element): { isHeader: boolean; cells: (Element | undefined)[] }[] {
  const rows = rowsOf(table);
  const grid = rows.map((): (Element | undefined)[] => []);
  let inHead = true;
  let places = 0;
  return rows.map((row, index) => {
    const own = cellsOf(row);
    const cells = grid[index] ?? [];
    let column = 0;
    for (const cell of own) {
      while (cells[column]) column++;
      // A lone cell across the table is a caption for the rows below it.
      const width = own.length === 1 && cells.length === 0 ? 1 : spanOf(cell, 'colspan');
      for (const covered of grid.slice(index, index + spanOf(cell, 'rowspan'))) {
        for (let step = 0; step < width; step++) covered[column + step] = cell;
        places += width;
      }
      if (places > MAX_PLACES) throw new Refusal('document_too_large', `a table has more than ${MAX_PLACES} cells`);
      column += width;
    }
    const namesColumns = own.every((cell) => cell.localName === 'th' || !cell.textContent?.trim());
    inHead &&= namesColumns || row.parentElement?.localName === 'thead';
    return { isHeader: inHead && cells.length > 1, cells: Array.from(cells) };
  });
}
