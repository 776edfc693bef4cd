import type { OnError } from '../../store/pool.ts';
import type { VectorFiller } from '../../store/vector-filler.ts';
import type { Order } from '../requests.ts';
import { indexSessions } from './index-sessions.ts';
import { findLeads } from './leads.ts';
import { type Searching, type SearchScope, searchSessions } from './search.ts';

export interface RecallParts extends Searching {
  vectorFiller?: VectorFiller;
  onError: OnError;
}

/** What earlier sessions know. Each use first brings the user's index up to date. */
export function createRecall({ vectorFiller, onError, ...parts }: RecallParts) {
  const { db } = parts;
  let inBackground: Promise<void> = Promise.resolve();
  vectorFiller?.register({ table: 'session_passages', key: ['serial'], text: 'text' });

  async function index(by: 'owner_id' | 'id', value: string): Promise<void> {
    if (await indexSessions(db, by, value)) vectorFiller?.wake();
  }

  return {
    /** So that its vectors are there by the next search. */
    indexSoon(sessionId: string): void {
      inBackground = inBackground.then(() => index('id', sessionId)).catch(onError);
    },
    async search(ownerId: string, query: string, limit: number, scope?: SearchScope) {
      await index('owner_id', ownerId);
      return searchSessions(parts, ownerId, query, limit, scope);
    },
    /** A session does not need leads, so a failure here is logged and does not keep it from starting. */
    leadsFor: (ownerId: string, order: Order) =>
      index('owner_id', ownerId)
        .then(() => findLeads(db, ownerId, order))
        .catch((error) => {
          onError(error);
          return [];
        }),
    idle: () => inBackground,
  };
}
