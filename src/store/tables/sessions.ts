import type { ColumnType, Generated } from 'kysely';
import type { Tokens } from '../../models/contract.ts';

/** Written with `JSON.stringify`, and read parsed. */
type Json<Value, Insert = string> = ColumnType<Value, Insert, string>;

interface OfSession {
  session_id: string;
  owner_id: string;
}

type Phase = 'planning' | 'searching' | 'reading' | 'verifying' | 'assembling' | 'waiting';

/** Money is in millionths of a dollar. A `Uint8Array` is a value made by `pack`. */
export interface SessionTables {
  sessions: {
    id: string;
    owner_id: string;
    kind: 'report' | 'dataset';
    /** Makes the row a recheck of that session. It spends and runs like a session, but is never shown as one. */
    recheck_of: string | null;
    brief: Json<{ prompt: string; title: string; outputInstructions?: string; useWeb: boolean }>;
    /** The SHA-256 of the caller's key, which may be too long to index. */
    idempotency_key: string | null;
    request_hash: string;
    status: 'researching' | 'awaiting_input' | 'completed' | 'stopped' | 'failed';
    completion_reason:
      | 'budget_complete'
      | 'natural_complete'
      | 'awaiting_input'
      | 'user_stopped'
      | 'credit_exhausted'
      | 'failed'
      | null;
    alerts: Json<
      { severity: 'warning' | 'error'; code: string; message: string; nextAction: string }[],
      string | undefined
    >;
    answer: Json<{ status: 'answered' | 'unsure' | 'not_found'; missingTerms: string[] } | null, string | undefined>;
    budget: number;
    /** The sum of the costs in `calls`. */
    spent: Generated<number>;
    billed: Generated<number>;
    /** The part of the budget that the free run pays. */
    free_credit: Generated<number>;
    max_minutes: number | null;
    deadline: Date | null;
    /** When it last began to await input. */
    held_at: Date | null;
    /** The number of the one job that may run. */
    step: Generated<number>;
    /** Goes up whenever a step is begun or ended. A worker may write only while it is the value that it began with. */
    fence: Generated<number>;
    /** How often in a row a step was begun and did not finish. */
    tries: Generated<number>;
    phase: Phase;
    detail: string;
    cycle: Generated<number>;
    waiting_until: Date | null;
    sources_read: Generated<number>;
    claim_count: Generated<number>;
    row_count: Generated<number>;
    /** Time spent in steps that have ended, so not in waits. */
    worked_ms: Generated<number>;
    step_started_at: Date | null;
    created_at: Generated<Date>;
    updated_at: Generated<Date>;
    ended_at: Date | null;
  };
  session_states: OfSession & { state: Uint8Array; findings: Uint8Array | null };
  /** `record` is the JSON of one source, and `position` its place among the session's, from 0. */
  source_records: OfSession & { position: number; record: string };
  /** What `placeholder` stands for in the session's addresses at `origin`. */
  address_secrets: OfSession & { placeholder: string; origin: string; secret: string };
  steering: OfSession & {
    id: Generated<number>;
    content: Json<{ guidance?: string; urls: string[]; snapshotIds: string[]; midway?: boolean }>;
    taken: Generated<boolean>;
    created_at: Generated<Date>;
  };
  notes: OfSession & {
    id: string;
    position: Generated<number>;
    content: Json<{ summary: string; urls: string[]; hypothesis: boolean }>;
    status: Generated<'pending' | 'seen_by_planner' | 'dismissed'>;
    /** Goes up with each change by the caller. */
    revision: Generated<number>;
    created_at: Generated<Date>;
    updated_at: Generated<Date>;
  };
  messages: OfSession & {
    id: string;
    position: Generated<number>;
    role: 'user' | 'assistant';
    text: string;
    created_at: Generated<Date>;
  };
  documents: OfSession & {
    id: string;
    step: number;
    kind: 'working' | 'output';
    name: string;
    markdown: string;
    /** Packed. Only a report has it. */
    evidence: Uint8Array | null;
    line_count: number;
    word_count: number;
    created_at: Generated<Date>;
  };
  snapshots: {
    id: string;
    owner_id: string;
    origin: 'web' | 'file';
    url: string;
    hash: string;
    /** When it was first stored. Each session's own time is in `session_sources`. */
    fetched_at: Date;
    document: Uint8Array;
  };
  /** An upload has the id of its snapshot. */
  files: {
    id: string;
    owner_id: string;
    name: string;
    size_bytes: number;
    format: string;
    mime_type: string;
    warnings: Json<string[]>;
    created_at: Generated<Date>;
  };
  upload_links: {
    token_hash: string;
    owner_id: string;
    file_name: string | null;
    mime_type: string | null;
    expires_at: Date;
  };
  session_sources: OfSession & {
    snapshot_id: string;
    /** Stays true once it is, as earlier documents still cite the snapshot. */
    cited: boolean;
    /** When the session fetched the page. Null for a snapshot that it was given. */
    read_at: Date | null;
  };
  /** A citation check. `ending` is packed, and null while it runs. */
  checks: { id: string; owner_id: string; ending: Uint8Array | null; touched_at: Generated<Date> };
  /** A model's replies to citation checks, as JSON. */
  check_replies: { owner_id: string; key_hash: string; result: string; created_at: Generated<Date> };
  /** Written only by the function `write_ledger`. */
  calls: OfSession & {
    id: Generated<number>;
    key_hash: string;
    fence: number;
    kind: 'search' | 'page' | 'model' | 'ranking';
    phase: Phase;
    /** `settled` answers its key from then on. `unfinished` cost what it says, `uncertain` at most that. */
    state: 'reserved' | 'settled' | 'unfinished' | 'uncertain';
    cost: number;
    billed: number;
    /** What counts against the daily cap: the most that can be billed, until the bill is known. */
    counted: number;
    provider: string | null;
    tokens: Tokens | null;
    /** JSON. */
    result: string | null;
    created_at: Generated<Date>;
  };
}
