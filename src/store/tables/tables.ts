import type { AccountTables } from './accounts.ts';
import type { ExportTables } from './exports.ts';
import type { GateTables } from './gates.ts';
import type { MemoryTables } from './memories.ts';
import type { RecallTables } from './recall.ts';
import type { SessionTables } from './sessions.ts';

export type Tables = AccountTables & ExportTables & GateTables & MemoryTables & RecallTables & SessionTables;
