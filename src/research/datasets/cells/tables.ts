import type { Fact, Line } from './facts.ts';

const cellsOf = ({ text }: Line): string[] => text.split(/(?<=^| )\|(?= |$)/).map((cell) => cell.trim());

/** The column that says what each row is about. A rank or a code may stand before it. */
function keyColumn(header: string[], rows: string[][]): number {
  const named = header.findIndex((cell) => /^name$/i.test(cell));
  if (named >= 0) return named;
  const isCounter = rows.every(([first = '']) => /^#?\d{0,3}\.?$/.test(first));
  return header.length > 2 && (isCounter || /^(?:id|code|ticker|symbol)$/i.test(header[0] ?? '')) ? 1 : 0;
}

function pairsIn(row: Line): Fact[] {
  const [label = '', value, ...others] = cellsOf(row);
  const { start, end, headings } = row;
  return value && others.every((cell) => !cell || cell === value)
    ? [{ method: 'table', label, value, start, end, headings }]
    : [];
}

/** Each cell is read both ways, since a table may have a row or a column for each entity. */
function factsOfTable(lines: Line[]): Fact[] {
  const [top] = lines;
  const marked = lines.findLast((line) => line.kind === 'header');
  const head = marked ?? (top && cellsOf(top).length > 2 ? top : undefined);
  if (!head) return lines.flatMap(pairsIn);
  const header = cellsOf(head);
  const rows = lines.slice(lines.indexOf(head) + 1);
  const keyAt = keyColumn(header, rows.map(cellsOf));
  // Markdown makes a header of any first row, even one that is a label and its value.
  if (header.length === 2 && /^\P{L}*\d\P{L}*$/u.test(header[1] ?? '') && header[0] && !/^\d{4}$/.test(header[1] ?? ''))
    return lines.flatMap(pairsIn);

  return rows.flatMap((row) => {
    const cells = cellsOf(row);
    const rowHead = cells[keyAt] ?? '';
    // A bar within a cell would shift its neighbours under the wrong headers.
    if (cells.length > header.length) return [];
    return cells.flatMap((value, at): Fact[] => {
      const columnHead = header[at] ?? '';
      if (at === keyAt || !value) return [];
      const shared = {
        method: 'table',
        value,
        corner: header[keyAt],
        start: row.start,
        end: row.end,
        headings: row.headings,
      } as const;
      return [
        { ...shared, label: columnHead, key: { text: rowHead, start: row.start } },
        { ...shared, label: rowHead, key: { text: columnHead, start: head.start } },
      ];
    });
  });
}

export function tableFacts(lines: Line[]): Fact[] {
  const tables: Line[][] = [];
  for (const [at, line] of lines.entries()) {
    if (line.kind !== 'row' && line.kind !== 'header') continue;
    const before = lines[at - 1]?.kind;
    if (before === 'header' || (before === 'row' && line.kind === 'row')) tables.at(-1)?.push(line);
    else tables.push([line]);
  }
  return tables.flatMap(factsOfTable);
}
