import { loadCopies } from '../../exports/reader/copies.ts';
import { type Exhibit, reportExhibits, rowExhibits } from '../../exports/reader/exhibits.ts';
import { panel } from '../../exports/reader/panel.ts';
import { indexSources } from '../../exports/reader/sources.ts';
import type { Evidence } from '../../research/results.ts';
import type { Sessions } from '../../sessions/contract.ts';
import type { Markup } from '../layout.ts';
import { recheckRulings } from './recheck.ts';
import type { Opened } from './shell.ts';

/** Without scripts, this loads the page again with the evidence open, at the same place. */
export const opens = (id: string): string => `?open=${id}#${id}`;

/** The stored copy of a quote's source, at the quote. */
export const quoteAddress = (base: string, { sourceId, start, end }: Evidence): string =>
  `${base}/sources/${sourceId}?quote=${start}-${end}#quote`;

/** The evidence behind a cell of the table, or behind a mark in a version of the report. */
export async function openPanel(
  sessions: Sessions,
  { ownerId, session, findings, base }: Opened,
  documentId: string | undefined,
  exhibitId: string | undefined,
): Promise<Markup | undefined> {
  if (!exhibitId) return undefined;
  const { table } = findings;
  const report = table || !documentId ? undefined : await sessions.reportEvidence(ownerId, documentId);
  const row = table?.rows.find(({ id }) => exhibitId.startsWith(`${id}c`));
  const candidates: Exhibit[] = table && row ? rowExhibits(table.schema, row) : report ? reportExhibits(report) : [];
  const exhibit = candidates.find(({ id }) => id === exhibitId);
  if (!exhibit) return undefined;

  const sources = indexSources((report ?? findings).sources);
  const quoted = exhibit.evidence.flatMap(({ sourceId }) => sources.get(sourceId) ?? []);
  const copies = await loadCopies(quoted, (id) => sessions.snapshot(ownerId, id));
  const since = recheckRulings(await sessions.rechecks.find(ownerId, session.id), exhibit.evidence);
  return panel(
    { ...exhibit, verdicts: [...exhibit.verdicts, ...since] },
    { sources, copies, storedCopyAt: (quote) => quoteAddress(base, quote) },
    true,
  );
}
