import { sql } from 'kysely';
import type { Database } from '../store/store.ts';
import type { Spending, Usage } from './contract.ts';
import { ownSession, sessionNotFound } from './status.ts';

export async function readUsage(db: Database, ownerId: string, id: string): Promise<Usage> {
  const session = ownSession(db, ownerId, id);
  await session.select('id').executeTakeFirstOrThrow(() => sessionNotFound(id));
  // A reservation made under an earlier fence belongs to a worker that died or was replaced.
  const underWay = sql`state = 'reserved' and calls.fence = sessions.fence`;
  const cutShort = sql`state = 'uncertain' or state = 'reserved' and calls.fence <> sessions.fence`;
  const rows = await session
    .innerJoin('calls', 'session_id', 'sessions.id')
    .select([
      'calls.phase',
      'calls.kind',
      'provider',
      sql<number>`count(*)`.as('calls'),
      sql<number>`sum(cost)::bigint`.as('cost'),
      sql<number>`sum(calls.billed)::bigint`.as('billed'),
      sql<number>`sum(case when ${underWay} then cost else 0 end)::bigint`.as('reserved'),
      sql<number>`sum(case when ${cutShort} then cost else 0 end)::bigint`.as('uncertain'),
    ])
    .groupBy(['calls.phase', 'calls.kind', 'provider'])
    .orderBy(sql`min(calls.id)`)
    .execute();
  const total = (field: keyof Spending) => rows.reduce((sum, row) => sum + row[field], 0);
  return {
    calls: total('calls'),
    cost: total('cost'),
    billed: total('billed'),
    reserved: total('reserved'),
    uncertain: total('uncertain'),
    lines: rows.map((row) => ({ ...row, provider: row.provider ?? undefined })),
  };
}
