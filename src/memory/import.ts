import { randomUUID } from 'node:crypto';
import type { Database } from '../store/store.ts';
import type { Imported } from './contract.ts';
import { findActiveVersion, findIdentical, insert, inTurn, memoriesOf, retire } from './rows.ts';
import { extractShortForm, flawOf } from './short-form.ts';

/** Importing again changes nothing, so an import that broke off can be repeated. */
export async function importMemories(db: Database, ownerId: string, memories: Imported[]) {
  const prepared = memories.map((memory) => ({ ...memory, short: shortFormOf(memory) }));
  return inTurn(db, ownerId, async (trx) => {
    let imported = 0;
    for (const memory of prepared) {
      if (await isKnown(trx, ownerId, memory)) continue;
      await add(trx, ownerId, memory);
      imported += 1;
    }
    return { imported, skipped: memories.length - imported };
  });
}

/** No model is asked, so an import costs nothing. A memory with an id was exported, and had the form that it was meant to. */
function shortFormOf({ id, content, short }: Imported): string | undefined {
  if (short) return flawOf(short, content) ? undefined : short;
  return id ? undefined : extractShortForm(content);
}

const isKnown = (trx: Database, ownerId: string, { id, content }: Imported) =>
  id ? memoriesOf(trx, ownerId).where('id', '=', id).executeTakeFirst() : findIdentical(trx, ownerId, content);

async function add(trx: Database, ownerId: string, memory: Imported): Promise<void> {
  const { id = randomUUID(), historyId = id, tags = [], createdAt = new Date() } = memory;
  let { state = 'active' } = memory;
  // A memory that was changed on two servers has two active versions. The later one stays so.
  const rival = state === 'active' && (await findActiveVersion(trx, ownerId, historyId));
  if (rival && rival.created_at > createdAt) state = 'superseded';
  else if (rival) await retire(trx, ownerId, rival, 'superseded');
  const retiredAt = state === 'active' ? undefined : (memory.retiredAt ?? new Date());
  await insert(trx, ownerId, { ...memory, id, historyId, tags, createdAt, state, retiredAt });
}
