import { randomUUID } from 'node:crypto';
import type { Database } from '../store/store.ts';

export interface Caller {
  userId: string;
  isOwner: boolean;
  /** The credential allows nothing but reading what is stored. */
  readOnly?: boolean;
}

/** Who holds a key or a token, and what it allows. */
export interface Holder extends Caller {
  scopes: string[];
}

export const CALLER_COLUMNS = ['users.id as userId', 'users.is_owner as isOwner'] as const;

/** The user who runs this server, made at the first start with no cap on credits. */
export async function ensureOwner(db: Database): Promise<Caller> {
  await db
    .insertInto('users')
    .values({ id: randomUUID(), name: 'Owner', is_owner: true, credit_limit: null })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return db.selectFrom('users').select(CALLER_COLUMNS).where('is_owner', '=', true).executeTakeFirstOrThrow();
}

/** Nobody, while the user is disabled. */
export const findUser = (db: Database, id: string): Promise<Caller | undefined> =>
  db
    .selectFrom('users')
    .select(CALLER_COLUMNS)
    .where('id', '=', id)
    .where('disabled_at', 'is', null)
    .executeTakeFirst();
