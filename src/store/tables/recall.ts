import type { ColumnType, Generated } from 'kysely';
import type { VectorColumns } from '../vectors.ts';

export interface RecallTables {
  /** `step` is the one that the session was at when its passages were taken. */
  indexed_sessions: { session_id: string; step: number };
  session_passages: VectorColumns & {
    serial: Generated<number>;
    session_id: string;
    owner_id: string;
    field: 'title' | 'prompt' | 'report' | 'claim' | 'row';
    /** The id of the claim or the row. */
    trace_id: string | null;
    length: number;
    counts: ColumnType<Record<string, number>, string, string>;
    text: string;
  };
}
