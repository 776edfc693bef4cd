import { readMarkdown } from '../../documents/markdown.ts';
import type { Row } from '../../research/datasets/table.ts';
import type { Brief, Findings } from '../../research/results.ts';
import type { Tables } from '../../store/tables/tables.ts';
import { splitSentences } from '../../text/sentences.ts';
import { phraseKey, squeeze } from '../../text/words.ts';

/** An embedding model reads little more than this. */
const LONGEST_PASSAGE = 700;
/** From here on, every report says much the same. */
const CLOSING_SECTIONS = '\n## Limitations\n';

export type Field = Tables['session_passages']['field'];

export interface SessionPassage {
  field: Field;
  text: string;
  traceId?: string;
  /** More words to find it by, which are not shown. */
  context?: string;
}

/** Whole sentences, as many as fit. */
function piecesOf(text: string): string[] {
  const pieces: { start: number; end: number }[] = [];
  for (const { start, end } of splitSentences(text)) {
    const last = pieces.at(-1);
    if (last && end - last.start <= LONGEST_PASSAGE) last.end = end;
    else pieces.push({ start, end });
  }
  // Postgres takes no NUL in text.
  return pieces.map(({ start, end }) => squeeze(text.slice(start, end).replaceAll('\0', ' '))).filter(Boolean);
}

const describeRow = ({ cells }: Row): string =>
  Object.entries(cells)
    .flatMap(([name, { value }]) =>
      value === null ? [] : `${name}: ${typeof value === 'object' ? JSON.stringify(value) : value}`,
    )
    .join('; ');

/** What the report says beyond its claims, which are indexed by themselves. */
function proseOf(report: string, { claims }: Findings): string[] {
  const closing = report.lastIndexOf(CLOSING_SECTIONS);
  const { text, blocks } = readMarkdown(closing < 0 ? report : report.slice(0, closing), undefined);
  const quoted = claims.map((claim) => phraseKey(claim.text));
  return blocks
    .filter(({ kind }) => kind !== 'heading' && kind !== 'code')
    .map(({ start, end }) => text.slice(start, end).replace(/ ?\[\d+\]/g, ''))
    .filter((block) => !(block.startsWith('“') && quoted.some((claim) => phraseKey(block).startsWith(claim))));
}

export function passagesOf(brief: Brief, findings: Findings, report: string): SessionPassage[] {
  const titles = new Map(findings.sources.map(({ id, title }) => [id, title]));
  const results: SessionPassage[] = brief.table
    ? (findings.table?.rows ?? []).map((row) => ({ field: 'row', text: describeRow(row), traceId: row.id }))
    : [
        ...findings.claims.map(({ id, text, evidence: [first] }): SessionPassage => {
          // A quote often leaves its subject to the page's title.
          return { field: 'claim', text, traceId: id, context: first && titles.get(first.sourceId) };
        }),
        ...proseOf(report, findings).map((text): SessionPassage => ({ field: 'report', text })),
      ];
  const asked: SessionPassage[] = [
    { field: 'title', text: brief.title },
    { field: 'prompt', text: brief.prompt },
  ];
  return [...asked, ...results].flatMap((passage) => piecesOf(passage.text).map((text) => ({ ...passage, text })));
}
