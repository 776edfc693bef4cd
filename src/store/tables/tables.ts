import type { AccountTables } from './accounts.ts';
import type { SessionTables } from './sessions.ts';

export type Tables = AccountTables & SessionTables;
