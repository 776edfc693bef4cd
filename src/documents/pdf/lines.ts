import { raised } from '../blocks.ts';

/** A piece of text as PDF.js gives it. */
interface TextItem {
  str: string;
  transform: number[];
  width: number;
}

/** A stretch of text on one baseline, in points from the top left corner of the page as it is shown. */
export interface Line {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
}

const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}]/gu;

/** Joins the pieces that a page draws into lines, which break at any gap as wide as that between columns. */
export function linesOf(items: TextItem[], toView: (x: number, y: number) => number[]): Line[] {
  const lines: Line[] = [];
  let spaceDue = false;
  for (const item of items) {
    const [a = 0, b = 0, c = 0, d = 0, x = 0, y = 0] = item.transform;
    const size = Math.hypot(c, d);
    if (!item.str.trim() || size < 1) {
      spaceDue ||= item.str !== '';
      continue;
    }
    const [left = 0, baseline = 0] = toView(x, y);
    const [aheadX = 0, aheadY = 0] = toView(x + a, y + b);
    const sideways = Math.abs(aheadY - baseline) > Math.abs(aheadX - left);
    const piece = { text: item.str, left, right: left + (sideways ? size : item.width), y: baseline, size };
    const line = lines.at(-1);
    if (line && !sideways && adjoins(line, piece)) extend(line, piece, spaceDue);
    else lines.push(piece);
    spaceDue = false;
  }
  // Ligatures such as "ﬁ" would not match the letters of a search.
  return lines.map((line) => ({
    ...line,
    text: line.text.replace(/[\uFB00-\uFB06]/g, (tie) => tie.normalize('NFKC')),
  }));
}

export const sameBaseline = (one: Line, other: Line): boolean =>
  Math.abs(one.y - other.y) < Math.max(one.size, other.size) * 0.6;

const gapBetween = (one: Line, other: Line): number => Math.max(other.left - one.right, one.left - other.right);

const adjoins = (line: Line, piece: Line): boolean =>
  sameBaseline(line, piece) && gapBetween(line, piece) < Math.max(line.size, piece.size) * 1.2;

function extend(line: Line, piece: Line, spaceDue: boolean): void {
  const space = spaceDue || gapBetween(line, piece) > piece.size * 0.15 ? ' ' : '';
  const isRaised = piece.size < line.size * 0.85 && line.y - piece.y > line.size * 0.15;
  if (isRaised && /^[-−]?\d+$/.test(piece.text)) piece.text = raised(piece.text);
  const both = line.text + piece.text;
  const readsLeftward = (both.match(RIGHT_TO_LEFT)?.length ?? 0) > both.length / 2;
  // The longer part sets the size, so that a footnote mark or a large initial does not.
  if (piece.text.length > line.text.length) Object.assign(line, { size: piece.size, y: piece.y });
  line.text = readsLeftward && piece.left > line.left ? piece.text + space + line.text : line.text + space + piece.text;
  line.left = Math.min(line.left, piece.left);
  line.right = Math.max(line.right, piece.right);
}
