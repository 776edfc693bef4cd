import type { Database } from '../../store/store.ts';
import { countAttempts, tooMany } from './attempts.ts';

/** So many blocks make a minute's allowance. What a server takes and leaves unused is lost to the others. */
const BLOCKS = 100;

interface Block {
  left: number;
  isLast: boolean;
  endsAt: Date;
}

/**
 * Gives a function that counts one request of a user's, and throws when there have been too many. The count is in the
 * database, for all servers. Each takes requests from it in blocks, so that most requests cost no write.
 */
export function limitRequests(db: Database, settings: { requestsPerMinute: number }) {
  const blocks = new Map<string, Promise<Block>>();
  const rate = () => ({ what: 'requests', most: settings.requestsPerMinute, minutes: 1 });

  async function takeBlock(userId: string): Promise<Block> {
    const { most } = rate();
    const size = Math.ceil(most / BLOCKS);
    const { attempts, endsAt } = await countAttempts(db, rate(), userId, size);
    return { left: Math.min(size, most - (attempts - size)), isLast: attempts >= most, endsAt };
  }

  return async function countRequest(userId: string): Promise<void> {
    const pending = blocks.get(userId) ?? takeBlock(userId);
    blocks.set(userId, pending);
    const forget = () => blocks.get(userId) === pending && blocks.delete(userId);
    const block = await pending.catch((error) => {
      forget();
      throw error;
    });
    if (block.endsAt.getTime() > Date.now()) {
      if (block.left-- > 0) return;
      if (block.isLast) throw tooMany(rate(), block.endsAt);
    }
    forget();
    return countRequest(userId);
  };
}
