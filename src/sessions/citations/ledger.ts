import { sql } from 'kysely';
import type { Micros } from '../../money.ts';
import type { Ledger } from '../../research/ports.ts';
import type { Database } from '../../store/store.ts';
import { sha256 } from '../hash.ts';
import { dailyCapReached } from '../steps/ledger.ts';

export interface CheckLedger extends Ledger {
  readonly totals: { cost: Micros; billed: Micros };
}

const yesterday = sql<Date>`now() - interval '1 day'`;

/** Counts a call's worst case towards today's cap, and gives the day. After a crash it stays counted. */
export async function holdForToday(db: Database, amount: Micros, dailyCap: Micros): Promise<string> {
  const { rows } = await sql<{ day: string; tomorrow: string; held: boolean }>`
    with today as (select (now() at time zone 'utc')::date as day),
    held as (
      insert into daily_spend select day, ${amount}::bigint from today where ${amount}::bigint <= ${dailyCap}::bigint
      on conflict (day) do update set counted = daily_spend.counted + excluded.counted
        where daily_spend.counted + excluded.counted <= ${dailyCap}::bigint
      returning day
    )
    select to_char(day, 'YYYY-MM-DD') as day, to_char(day + 1, 'YYYY-MM-DD') as tomorrow, exists (select from held) as held
    from today`.execute(db);
  const [today] = rows;
  if (!today?.held) throw dailyCapReached(dailyCap, today?.tomorrow ?? 'the next day');
  return today.day;
}

/** The ledger of one check. Replies are stored for a day, so that a check that is run again does not pay again. */
export function createCheckLedger(
  db: Database,
  ownerId: string,
  budget: Micros,
  settings: { dailyCap: Micros },
): CheckLedger {
  const totals = { cost: 0, billed: 0 };

  async function store(keyHash: string, result: string): Promise<void> {
    await db.deleteFrom('check_replies').where('created_at', '<=', yesterday).execute();
    await db
      .insertInto('check_replies')
      .values({ owner_id: ownerId, key_hash: keyHash, result })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  return {
    totals,
    balance: async () => ({ budget, spent: totals.cost }),
    async spend({ key, worstCase, billedWorstCase = 0 }, perform) {
      const keyHash = sha256(key);
      const known = await db
        .selectFrom('check_replies')
        .select('result')
        .where('owner_id', '=', ownerId)
        .where('key_hash', '=', keyHash)
        .where('created_at', '>', yesterday)
        .executeTakeFirst();
      if (known) return JSON.parse(known.result);
      if (totals.cost + worstCase > budget) return undefined;

      totals.cost += worstCase;
      const day =
        billedWorstCase > 0 &&
        (await holdForToday(db, billedWorstCase, settings.dailyCap).catch((error) => {
          totals.cost -= worstCase;
          throw error;
        }));
      // If this throws, the provider may have charged in full, so what is held stays held.
      const { result, cost, billed, unfinished } = await perform();
      totals.cost += cost - worstCase;
      totals.billed += billed;
      if (!unfinished) await store(keyHash, JSON.stringify(result));
      if (day)
        await sql`update daily_spend set counted = counted + ${billed - billedWorstCase}::bigint where day = ${day}::text::date`.execute(
          db,
        );
      return result;
    },
  };
}
