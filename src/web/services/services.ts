import { LRUCache } from 'lru-cache';
import type { WebTuning } from '../tuning.ts';
import { alphaxivText } from './alphaxiv.ts';
import type { ServiceContext } from './service.ts';

const KEPT_TEXTS = { maxSize: 10_000_000, ttl: 15 * 60_000 };

export interface OutsideServices {
  /** What the functions of this folder need to ask the service of that name. */
  contextOf(name: string): ServiceContext;
  /** As `alphaxivText`, but kept for a while, so that paging through a paper fetches it once. */
  paperText(id: string, signal?: AbortSignal): Promise<string | undefined>;
}

export function createServices(shared: Omit<ServiceContext, 'tuning'>, tuning: WebTuning['backends']): OutsideServices {
  const texts = new LRUCache<string, string>({ ...KEPT_TEXTS, sizeCalculation: (text) => text.length });
  const contextOf = (name: string) => ({ ...shared, tuning: tuning[name] ?? {} });
  return {
    contextOf,
    async paperText(id, signal) {
      const text = texts.get(id) ?? (await alphaxivText(contextOf('alphaxiv'), id, signal));
      if (!texts.has(id)) texts.set(id, text);
      return text;
    },
  };
}
