import { sql, type Transaction } from 'kysely';
import type { Tables } from './tables/tables.ts';

/**
 * The priority that makes owners take turns, however many jobs each has (start-time fair queuing). Jobs run in rounds,
 * counted down from 0. A job joins the round under way, or the one after its owner's last if that is later.
 */
export async function nextTurn(trx: Transaction<Tables>, queue: string, owner: string): Promise<number> {
  const { rows } = await sql<{ priority: number }>`
    with jobs as (
      select priority, group_id, true as active from pgboss.job
        where name = ${queue} and state = 'active' and group_id is not null
      union all
      select priority, group_id, false from pgboss.job
        where name = ${queue} and state < 'active' and not blocked and start_after <= now()
    )
    select least(
      coalesce(min(priority) filter (where active), max(priority), 0),
      min(priority) filter (where group_id = ${owner}) - 1
    ) as priority from jobs`.execute(trx);
  return rows[0]?.priority ?? 0;
}
