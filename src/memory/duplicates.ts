import type { Database } from '../store/store.ts';
import { termsOf } from '../text/index-terms.ts';
import { overlap } from '../text/words.ts';
import type { Neighbour, Written } from './contract.ts';
import { differenceBetween } from './difference.ts';
import { rankByKeyword, rankByMeaning } from './rankings.ts';
import { type Embedding, findIdentical, memoriesOf, toMemory } from './rows.ts';

const CANDIDATES = 5;
/** Enough to find a text's twin. Long words are the rare ones. */
const SEARCHED_TERMS = 16;
const SAME_MEANING = 0.95;
/** A neighbour is only pointed at, so these can be generous. */
const NEAR_COSINE = 0.8;
const NEAR_OVERLAP = 0.5;

type Comparison = Exclude<Written, { outcome: 'stored' }> | { outcome: 'new'; neighbour?: Neighbour };

/** How a text stands to the owner's active memories. Call it in the owner's turn. */
export async function compare(
  trx: Database,
  ownerId: string,
  text: string,
  embedding?: Embedding,
): Promise<Comparison> {
  const identical = await findIdentical(trx, ownerId, text);
  if (identical) return { outcome: 'identical', memory: toMemory(identical) };

  let neighbour: Neighbour | undefined;
  for (const { memory, cosine, shared } of await closestTo(trx, ownerId, text, embedding)) {
    const score = Math.min(1, cosine ?? shared);
    const differsIn = differenceBetween(text, memory.content, (cosine ?? 0) >= SAME_MEANING);
    if (!differsIn) return { outcome: 'similar', memory, score };
    neighbour ??= { memory, score, differsIn };
  }
  return { outcome: 'new', neighbour };
}

/** Keywords are always tried too, as a memory may have no vector yet. */
async function closestTo(trx: Database, ownerId: string, text: string, embedding?: Embedding) {
  const scope = { ownerId, filters: {} };
  const terms = new Set(termsOf(text));
  const longest = [...terms].sort((a, b) => b.length - a.length).slice(0, SEARCHED_TERMS);
  const byMeaning = embedding ? await rankByMeaning(trx, scope, embedding, CANDIDATES) : [];
  const serials = [...byMeaning, ...(await rankByKeyword(trx, scope, longest, CANDIDATES))].map(({ serial }) => serial);
  if (serials.length === 0) return [];
  const rows = await memoriesOf(trx, ownerId).where('serial', 'in', serials).orderBy('serial', 'desc').execute();
  return rows
    .map((row) => ({
      memory: toMemory(row),
      cosine: byMeaning.find(({ serial }) => serial === row.serial)?.score,
      shared: overlap(terms, new Set(termsOf(row.content))),
    }))
    .filter(({ cosine = 0, shared }) => cosine >= NEAR_COSINE || shared >= NEAR_OVERLAP)
    .sort((a, b) => (b.cosine ?? b.shared) - (a.cosine ?? a.shared));
}
