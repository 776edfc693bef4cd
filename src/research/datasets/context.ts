import type { Span } from '../../text/words.ts';
import type { StepContext } from '../engine.ts';
import { copyEvidence } from '../evidence.ts';
import type { Snapshot } from '../ports.ts';
import type { Evidence } from '../results.ts';
import { addSource } from '../sources.ts';
import { type ResearchState, type SourceRecord, sourcesById } from '../state.ts';
import { bareName } from './rows/names.ts';
import { openRoster, type Roster } from './rows/roster.ts';
import type { Subject, TableRequest } from './table.ts';
import type { Mention, RowRecord, Worksheet } from './worksheet.ts';

export interface Page extends Snapshot {
  source: SourceRecord;
}

/** What the parts of a dataset's step share. */
export interface Context {
  request: TableRequest;
  state: ResearchState;
  sheet: Worksheet;
  step: StepContext;
  roster: Roster;
  sourceAt(url: string): SourceRecord | undefined;
  /** Makes a stored copy one of the session's sources. */
  enter(snapshotId: string, reachedBy?: string): Promise<Page>;
  open(sourceId: string): Promise<Page>;
  quote(sourceId: string, span: Span): Promise<Evidence | undefined>;
}

export function openContext(request: TableRequest, state: ResearchState, step: StepContext): Context {
  const { snapshots } = step.ports;
  state.worksheet ??= { rows: [] };
  const byId = sourcesById(state);
  const byIdentity = new Map<string, SourceRecord>();
  function index(source: SourceRecord): void {
    byId.set(source.id, source);
    for (const identity of [...source.aliases, ...source.identities]) byIdentity.set(identity, source);
  }
  state.sources.forEach(index);

  return {
    request,
    state,
    step,
    sheet: state.worksheet,
    roster: openRoster(state.worksheet),
    sourceAt: (url) => byIdentity.get(url),
    async enter(snapshotId, reachedBy) {
      const snapshot = await snapshots.load(snapshotId);
      // Pages made from one template resemble each other without being reprints, so only exact copies are compared.
      const peers = [snapshot.url, snapshot.hash].flatMap((identity) => byIdentity.get(identity) ?? []);
      const source = addSource(state, snapshot, { reachedBy, peers });
      index(source);
      return { ...snapshot, source };
    },
    async open(sourceId) {
      const source = byId.get(sourceId);
      if (!source) throw new Error(`There is no source ${sourceId}`);
      return { ...(await snapshots.load(source.snapshotId)), source };
    },
    quote: (sourceId, { start, end }) => copyEvidence({ sourceId, start, end }, byId, snapshots),
  };
}

export const subjectOf = (row: RowRecord, { isOwn }: Mention): Subject => ({
  names: [...new Set(row.names.map(bareName))],
  ownsDocument: isOwn,
});
