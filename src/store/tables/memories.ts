import type { VectorColumns } from '../vectors.ts';

export interface MemoryTables {
  /** One row for each version. Its text never changes. */
  memories: VectorColumns & {
    owner_id: string;
    id: string;
    /** Counts up with each of the owner's writes. */
    serial: number;
    history_id: string;
    state: 'active' | 'forgotten' | 'superseded';
    created_at: Date;
    retired_at: Date | null;
    tags: string[];
    written_by: string | null;
    session_id: string | null;
    content_hash: string;
    content: string;
    short: string | null;
    /** JSON. */
    source: string | null;
  };
  /** The keyword index, of active memories only. `counts` is JSON: how often each term occurs. */
  memory_terms: { owner_id: string; serial: number; length: number; counts: string };
}
