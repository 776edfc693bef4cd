// Each manual as a site on loopback, and a search over them all in SearXNG's format.

import { readFile } from 'node:fs/promises';
import { htmlPage, sendHtml, sendJson, serve } from '../../test/support/sites.ts';
import { offlineSettings } from '../offline-web.ts';
import type { Page } from './manuals.ts';
import { createSearch } from './search.ts';

const RESULTS = 10;

export const WARM_UP = {
  prompt: 'When was the Varnholm lighthouse built?',
  title: 'The Varnholm lighthouse',
  text: 'The Varnholm lighthouse was built in 1874, after two ships ran aground on the reef in one winter.',
};

export type Web = Awaited<ReturnType<typeof startWeb>>;

export async function startWeb(pages: Page[]) {
  const search = createSearch(pages);
  const files = new Map(pages.map(({ id, file }) => [id, file]));
  const sites = new Map<string, Awaited<ReturnType<typeof serve>>>();
  let isWarmingUp = false;

  for (const manual of new Set(pages.map((page) => page.manual))) {
    const site = await serve(async (_request, response, { pathname }) => {
      const file = files.get(manual + pathname.replace(/\/$/, '/index.html'));
      if (file) sendHtml(response, await readFile(file, 'utf8'));
      else response.writeHead(404).end();
    });
    sites.set(manual, site);
  }

  const address = (id: string) => id.replace(/^[^/]+/, (manual) => sites.get(manual)?.url ?? manual);

  const index = await serve((_request, response, { origin, pathname, searchParams }) => {
    if (pathname === '/warm-up') return sendHtml(response, htmlPage(WARM_UP));
    if (pathname !== '/search') return response.writeHead(404).end();
    if (isWarmingUp)
      return sendJson(response, { results: [{ url: `${origin}/warm-up`, title: WARM_UP.title, content: '' }] });
    const first = (Number(searchParams.get('pageno') ?? 1) - 1) * RESULTS;
    const found = search(searchParams.get('q') ?? '', first, RESULTS);
    const results = found.map(({ page, snippet }) => ({ url: address(page.id), title: page.title, content: snippet }));
    return sendJson(response, { results });
  });

  return {
    env: offlineSettings(index.url),
    /** The URL of the page with this id. */
    address,
    /** While the work lasts, every search gives only the warm-up page, so that the manuals stay unread. */
    async warmUp(work: () => Promise<unknown>): Promise<void> {
      isWarmingUp = true;
      await work().finally(() => {
        isWarmingUp = false;
      });
    },
    close: () => Promise.all([index, ...sites.values()].map((site) => site.close())),
  };
}
