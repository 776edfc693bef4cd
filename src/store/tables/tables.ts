import type { AccountTables } from './accounts.ts';

export type Tables = AccountTables;
