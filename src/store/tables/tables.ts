import type { AccountTables } from './accounts.ts';
import type { ExportTables } from './exports.ts';
import type { SessionTables } from './sessions.ts';

export type Tables = AccountTables & ExportTables & SessionTables;
