import type { Cell, Row, Table, Typed } from '../../research/datasets/table.ts';
import { presentEvidence, urlsOf } from './evidence.ts';

function presentValue({ value, raw, unit, currency, plan, period, asOf }: Typed) {
  return { value, raw, unit, currency, plan, period, as_of: asOf };
}

function presentCell(cell: Cell) {
  if (cell.value === null) return { value: null, reason: cell.reason, source_urls: [], evidence: [] };
  const rivals = cell.rivals.map((rival) => ({
    ...presentValue(rival),
    evidence: rival.evidence.map(presentEvidence),
  }));
  return {
    ...presentValue(cell),
    method: cell.method,
    confidence: cell.confidence,
    source_urls: urlsOf(cell.evidence),
    evidence: cell.evidence.map(presentEvidence),
    ...(rivals.length > 0 && { disputed: true, rivals }),
  };
}

const mapCells = <Shown>({ cells }: Row, show: (cell: Cell) => Shown) =>
  Object.fromEntries(Object.entries(cells).map(([name, cell]) => [name, show(cell)]));

export const presentRow = (row: Row) => ({
  id: row.id,
  data: mapCells(row, presentCell),
  ...(row.evidence.length > 0 && { evidence: row.evidence.map(presentEvidence) }),
});

/** Without its evidence, but a value that sources dispute is still flagged. */
export function presentValues(row: Row) {
  const disputed = Object.entries(row.cells).flatMap(([name, cell]) =>
    cell.value !== null && cell.rivals.length > 0 ? [name] : [],
  );
  return { id: row.id, values: mapCells(row, ({ value }) => value), ...(disputed.length > 0 && { disputed }) };
}

/** One for each cell that has evidence. */
export const presentCellClaims = ({ rows }: Table, sessionId: string) =>
  rows.flatMap(({ id, cells }) =>
    Object.entries(cells).flatMap(([attribute, cell]) => {
      if (cell.value === null || cell.evidence.length === 0) return [];
      return {
        claim_id: `${sessionId}:row:${id}:${attribute}`,
        trace_id: `row:${id}:${attribute}`,
        session_id: sessionId,
        row_id: id,
        attribute,
        claim: typeof cell.value === 'object' ? JSON.stringify(cell.value) : String(cell.value),
        verdict: 'supported',
        ...presentCell(cell),
        method: cell.method === 'model' ? 'model' : 'code',
      };
    }),
  );
