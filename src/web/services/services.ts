import type { PageCache } from '../reading/page-cache.ts';
import type { WebTuning } from '../tuning.ts';
import { alphaxivText } from './alphaxiv.ts';
import type { ServiceContext } from './service.ts';

export interface OutsideServices {
  /** What the functions of this folder need to ask the service of that name. */
  contextOf(name: string): ServiceContext;
  /** As `alphaxivText`, but from the page cache, so that paging through a paper fetches it once. */
  paperText(id: string, signal?: AbortSignal): Promise<string | undefined>;
}

export function createServices(
  shared: Omit<ServiceContext, 'tuning'>,
  tuning: WebTuning['backends'],
  cache: PageCache,
): OutsideServices {
  const contextOf = (name: string) => ({ ...shared, tuning: tuning[name] ?? {} });
  return {
    contextOf,
    async paperText(id, signal) {
      const key = `alphaxiv ${id}`;
      const known = cache.get(key);
      if (known) return known.document.markdown;
      const markdown = await alphaxivText(contextOf('alphaxiv'), id, signal);
      if (!markdown) return undefined;
      const document = { format: 'markdown' as const, title: id, markdown, text: '', blocks: [], links: [] };
      cache.set(key, { url: `https://arxiv.org/abs/${id}`, source: 'alphaxiv', fetchedAt: Date.now(), document });
      return markdown;
    },
  };
}
