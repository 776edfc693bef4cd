import type { Migration } from 'kysely';
import * as accounts from './001-accounts.ts';

/** A migration that has been released never changes: add another. */
export const MIGRATIONS: Record<string, Migration> = {
  '001-accounts': accounts,
};
