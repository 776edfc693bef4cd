import type { Line } from './lines.ts';

export interface Page {
  number: number;
  height: number;
  lines: Line[];
}

const MARGIN = 0.12;
const PAGE_NUMBER = /^[-–\s]*(?:page\s*)?(\d{1,4}|[ivx]{1,5})(?:\s*(?:of|\/)\s*\d+)?[-–\s]*$/i;

/** Drops page numbers, and the lines that come back at the same height in the margins of several pages. */
export function withoutRunningLines(pages: Page[]): Page[] {
  const inMargin = (line: Line, page: Page) => line.y < page.height * MARGIN || line.y > page.height * (1 - MARGIN);
  const keyOf = (line: Line) => `${Math.round(line.y / 4)} ${line.text.replace(/\d+/g, '#')}`;
  const sightings = new Map<string, { page: number; text: string }[]>();
  for (const page of pages) {
    for (const line of page.lines.filter((candidate) => inMargin(candidate, page))) {
      const seen = sightings.get(keyOf(line)) ?? [];
      seen.push({ page: page.number, text: line.text });
      sightings.set(keyOf(line), seen);
    }
  }
  const needed = pages.length > 4 ? 3 : 2;
  const running = new Set([...sightings].filter(([, seen]) => recurs(seen, needed)).map(([key]) => key));
  return pages.map((page) => {
    const isAlone = (line: Line) =>
      page.lines.every((other) => other === line || Math.abs(other.y - line.y) > line.size * 1.5);
    const isOutermost = (line: Line) =>
      page.lines.every(({ y }) => y <= line.y) || page.lines.every(({ y }) => y >= line.y);
    const lines = page.lines.filter((line) =>
      PAGE_NUMBER.test(line.text) && isOutermost(line) && isAlone(line)
        ? false
        : !(inMargin(line, page) && running.has(keyOf(line))),
    );
    return lines.length > 0 ? { ...page, lines } : page;
  });
}

/** The numbers in a running line stay the same or keep step with the page. Those in a table's first row do not. */
function recurs(seen: { page: number; text: string }[], needed: number): boolean {
  const numbersOf = (text: string) => (text.match(/\d+/g) ?? []).map(Number);
  const steady = seen.filter((now, index) => {
    const before = seen[index - 1];
    if (!before || before.page === now.page) return false;
    const earlier = numbersOf(before.text);
    return numbersOf(now.text).every((value, at) => [0, now.page - before.page].includes(value - (earlier[at] ?? 0)));
  });
  return steady.length + 1 >= needed;
}
