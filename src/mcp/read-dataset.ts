import { writeNative } from '../research/datasets/schema/native.ts';
import type { Table } from '../research/datasets/table.ts';
import type { Session } from '../sessions/contract.ts';
import type { Reply } from './envelope.ts';
import { paginate } from './paging.ts';
import { completionStateOf } from './present/completion.ts';
import { UNTRUSTED } from './present/evidence.ts';
import { pageSummary, presentKinds, type Reading } from './present/reading.ts';
import { presentAlerts, presentHeader } from './present/session.ts';
import { presentRow } from './present/table.ts';
import type { Call } from './tool.ts';

export function readDataset(session: Session, table: Table, args: Reading & { cursor?: string }, call: Call): Reply {
  const alerts = presentAlerts(session);
  const rows = table.rows.map(presentRow);
  return paginate({
    subject: `rows ${session.id}`,
    cursor: args.cursor,
    pageBytes: call.profile.pageBytes,
    lists: [alerts, rows],
    present: (take, truncated) => ({
      summary: pageSummary(`Rows: ${rows.length}.`, truncated),
      ...UNTRUSTED,
      ...presentHeader(session, call.settings.publicUrl),
      alerts: take(alerts),
      ...presentKinds(session, args),
      complete_output: completionStateOf(session) === 'completed' && !truncated,
      omitted: [],
      schema: writeNative(table.schema),
      total_rows: rows.length,
      rows: take(rows),
    }),
  });
}
