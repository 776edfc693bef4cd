import { randomUUID } from 'node:crypto';
import type { Database } from '../store/store.ts';
import { checkOwner } from './status.ts';
import type { Message } from './steering.ts';

const ASSENT =
  /^(?:(?:yes|yep|yeah|y|ok|okay|sure|fine|good|great|please|thanks|thank you|lgtm|approved?|continue|proceed|resume|go on|go ahead|carry on|keep going|looks? good|sounds good|no changes?|as planned|as it is|and)\b[\s\p{P}]*)+$/iu;

/** "Yes, go on" lets a session go on, and is nothing to research. */
export const isAssent = (text: string): boolean => text.length <= 80 && ASSENT.test(text);

export async function addMessage(
  db: Database,
  { sessionId, ownerId }: { sessionId: string; ownerId: string },
  role: Message['role'],
  text: string,
): Promise<string> {
  const id = randomUUID();
  await db
    .insertInto('messages')
    // A text column cannot hold the null character.
    .values({ id, session_id: sessionId, owner_id: ownerId, role, text: text.replaceAll('\0', '') })
    .execute();
  return id;
}

export async function listMessages(db: Database, ownerId: string, id: string): Promise<Message[]> {
  await checkOwner(db, ownerId, id);
  return db
    .selectFrom('messages')
    .select(['id', 'role', 'text', 'created_at as createdAt'])
    .where('session_id', '=', id)
    .orderBy('position')
    .execute();
}
