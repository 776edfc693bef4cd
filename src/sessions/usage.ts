import { sql } from 'kysely';
import type { Tokens } from '../models/contract.ts';
import type { Database } from '../store/store.ts';
import type { Spending, Usage } from './contract.ts';
import { cutShort, ownSession, sessionNotFound } from './status.ts';

export async function readUsage(db: Database, ownerId: string, id: string): Promise<Usage> {
  const session = ownSession(db, ownerId, id);
  await session.select('id').executeTakeFirstOrThrow(() => sessionNotFound(id));
  const underWay = sql`state = 'reserved' and calls.fence = sessions.fence`;
  const tokens = (name: keyof Tokens) => sql`coalesce(sum((tokens ->> ${sql.lit(name)})::bigint), 0)`;
  const rows = await session
    .innerJoin('calls', 'session_id', 'sessions.id')
    .where('calls.kind', '<>', 'ranking')
    .select([
      'calls.phase',
      'calls.kind',
      'provider',
      sql<number>`count(*)`.as('calls'),
      sql<number>`sum(cost)::bigint`.as('cost'),
      sql<number>`sum(calls.billed)::bigint`.as('billed'),
      sql<number>`sum(case when ${underWay} then cost else 0 end)::bigint`.as('reserved'),
      sql<number>`sum(case when ${cutShort} then cost else 0 end)::bigint`.as('uncertain'),
      sql<number>`sum(case when ${cutShort} then counted else 0 end)::bigint`.as('possiblyBilled'),
      sql<Tokens>`json_build_object(
        'input', ${tokens('input')}, 'cached', ${tokens('cached')},
        'output', ${tokens('output')}, 'reasoning', ${tokens('reasoning')}
      )`.as('tokens'),
    ])
    .$narrowType<{ kind: Usage['lines'][number]['kind'] }>()
    .groupBy(['calls.phase', 'calls.kind', 'provider'])
    .orderBy(sql`min(calls.id)`)
    .execute();
  return { ...totalOf(rows), lines: rows.map((row) => ({ ...row, provider: row.provider ?? undefined })) };
}

export function totalOf(lines: Spending[]): Spending {
  const sum = (amountOf: (line: Spending) => number) => lines.reduce((total, line) => total + amountOf(line), 0);
  return {
    calls: sum((line) => line.calls),
    cost: sum((line) => line.cost),
    billed: sum((line) => line.billed),
    reserved: sum((line) => line.reserved),
    uncertain: sum((line) => line.uncertain),
    possiblyBilled: sum((line) => line.possiblyBilled),
    tokens: {
      input: sum(({ tokens }) => tokens.input),
      cached: sum(({ tokens }) => tokens.cached),
      output: sum(({ tokens }) => tokens.output),
      reasoning: sum(({ tokens }) => tokens.reasoning),
    },
  };
}
