import { setImmediate as giveWay } from 'node:timers/promises';
import { analyzerFor } from './terms.ts';

export interface Passage {
  /** Where the passage starts in the whole text. */
  offset: number;
  text: string;
  heading: string;
  /** The header of the table that the passage starts within. */
  columns: string;
  page?: number;
}

const GATHER_UP_TO = 500;
const LONGEST = 2000;
const MOST_PASSAGES = 8;
/** A passage must score this share of the best one's score. */
const CUT_OFF = 0.5;
const PASSAGES_PER_TURN = 20;
/** Lines, with very long ones cut at a space where there is one. */
const LINES = /[^\n]{0,1000}(?:\n|$)|[^\n]{1,1000} |[^\n]{1,1000}/gu;

/** Cuts Markdown at headings, page marks and blank lines. Code and tables are cut only when they are long. */
function* passagesOf(markdown: string): Generator<Passage> {
  let open: Passage = { offset: 0, text: '', heading: '', columns: '' };
  let { heading, columns, page } = open;
  let fence = '';
  for (const { 0: line, index: offset } of markdown.matchAll(LINES)) {
    const prose = fence ? '' : line;
    const title = /^#{1,6} (.+)/.exec(prose)?.[1];
    const mark = /^--- Page (\d+) ---$/m.exec(prose)?.[1];
    heading = title ?? heading;
    page = mark ? Number(mark) : page;
    const isFull = open.text.length > GATHER_UP_TO && open.text.endsWith('\n\n') && /^[^`]/.test(prose);
    if (title || mark || isFull || open.text.length + line.length > LONGEST) {
      yield open;
      open = { offset, text: '', heading, columns: line.startsWith('|') ? columns : '', page };
    }
    columns = prose.startsWith('|') ? columns || line.trim() : '';
    fence = fenceAfter(line, fence);
    open.text += line;
  }
  yield open;
}

function fenceAfter(line: string, fence: string): string {
  const ticks = /^`{3,}/.exec(line)?.[0] ?? '';
  if (!fence) return ticks;
  return ticks.length >= fence.length ? '' : fence;
}

/** The passages that match the query best by BM25, best first. A long text does not hold up other calls. */
export async function relevantPassages(markdown: string, query: string, language: string): Promise<Passage[]> {
  const { stems } = analyzerFor(language);
  const wanted = new Set(stems(query));
  const holders = new Map<string, number>();
  const matches: { passage: Passage; length: number; counts: Map<string, number> }[] = [];
  let passages = 0;
  let words = 0;
  for (const passage of passagesOf(markdown)) {
    if (++passages % PASSAGES_PER_TURN === 0) await giveWay();
    const body = passage.text.replace(/^#{1,6} .*/, '').replace(/\]\(http[^\s)]*\)/g, '');
    const found = body.trim() ? stems(`${passage.heading}\n${passage.columns}\n${body}`) : [];
    const counts = new Map<string, number>();
    for (const stem of found.filter((word) => wanted.has(word))) counts.set(stem, (counts.get(stem) ?? 0) + 1);
    for (const stem of counts.keys()) holders.set(stem, (holders.get(stem) ?? 0) + 1);
    if (counts.size > 0) matches.push({ passage, length: found.length, counts });
    words += found.length;
  }
  const scored = matches.map(({ passage, length, counts }) => {
    const damping = 1.2 * (0.5 + (0.5 * length * passages) / words);
    const weights = [...counts].map(
      ([stem, count]) => (Math.log(1 + passages / (holders.get(stem) ?? 1)) * count) / (count + damping),
    );
    return { passage, score: weights.reduce((sum, weight) => sum + weight, 0) };
  });
  const best = scored.sort((a, b) => b.score - a.score).slice(0, MOST_PASSAGES);
  return best.filter(({ score }) => score >= (best[0]?.score ?? 0) * CUT_OFF).map(({ passage }) => passage);
}
