import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export type Handler = (request: IncomingMessage, response: ServerResponse, url: URL) => unknown;

/** Starts a server on a free loopback port. `url` is its origin, and `requests` logs each path with its query. */
export async function serve(handler: Handler, fixedPort = 0) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url ?? '');
    handler(request, response, new URL(request.url ?? '', url));
  });
  await once(server.listen(fixedPort, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}`;
  return {
    url,
    port,
    server,
    requests,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
    /** Listens on the same port again after `close`, as when an outage ends. */
    async reopen() {
      await once(server.listen(port, '127.0.0.1'), 'listening');
    },
  };
}

export interface FakePage {
  /** Defaults to the title in lower case, with hyphens. */
  path?: string;
  title: string;
  /** One paragraph a line. */
  text: string;
  /** Served in place of the page made from the title and text, which search still uses. */
  body?: string | Uint8Array;
  contentType?: string;
  publishedAt?: string;
  /** Search does not find it: only a link or its address leads there. */
  unlisted?: boolean;
}

const escapeHtml = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

export function htmlPage({ title, text, publishedAt }: FakePage) {
  const date = publishedAt ? `<meta property="article:published_time" content="${publishedAt}">` : '';
  const paragraphs = text.split('\n').map((line) => `<p>${escapeHtml(line)}</p>`);
  const head = `<head><meta charset="utf-8"><title>${escapeHtml(title)}</title>${date}</head>`;
  return `<!doctype html><html>${head}<body><article><h1>${escapeHtml(title)}</h1>${paragraphs.join('')}</article></body></html>`;
}

export const sendHtml = (response: ServerResponse, html: string) =>
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html);

export const sendJson = (response: ServerResponse, body: unknown) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
const wordsOf = (text: string) =>
  new Set([...segmenter.segment(text.toLowerCase())].filter((part) => part.isWordLike).map((part) => part.segment));

/** The pages that share a word with the query. Rare words count for more. */
function rank(pages: FakePage[], query: string) {
  const indexed = pages.map((page) => ({ page, words: wordsOf(`${page.title} ${page.text}`), score: 0 }));
  for (const word of wordsOf(query)) {
    const matches = indexed.filter(({ words }) => words.has(word));
    for (const match of matches) match.score += 1 / matches.length;
  }
  return indexed
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ page }) => page);
}

const pathOf = (page: FakePage) => page.path ?? `/${page.title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-')}`;

/** One site with the given pages, and a search over them at /search in SearXNG's format. `env` points Webhound at it. */
export async function startFakeWeb(pages: FakePage[], fixedPort = 0) {
  const queries: string[] = [];
  let fault: Handler | undefined;
  const urlOf = (page: FakePage): string => new URL(pathOf(page), site.url).href;

  function search(parameters: URLSearchParams) {
    const query = parameters.get('q') ?? '';
    const first = (Number(parameters.get('pageno') ?? 1) - 1) * 10;
    queries.push(query);
    const listed = pages.filter((page) => !page.unlisted);
    const results = rank(listed, query)
      .slice(first, first + 10)
      .map((page) => ({
        url: urlOf(page),
        title: page.title,
        content: page.text.slice(0, 160),
        engines: ['fake'],
        publishedDate: page.publishedAt ?? null,
      }));
    return { query, results, unresponsive_engines: [] };
  }

  const site = await serve(async (request, response, url) => {
    if (await fault?.(request, response, url)) return;
    if (url.pathname === '/search') return sendJson(response, search(url.searchParams));
    const page = pages.find((candidate) => urlOf(candidate) === url.origin + url.pathname);
    if (!page) return response.writeHead(404).end('Not found');
    response.writeHead(200, { 'content-type': page.contentType ?? 'text/html; charset=utf-8' });
    response.end(page.body ?? htmlPage(page));
  }, fixedPort);

  return {
    ...site,
    /** The queries that were answered, in order. */
    queries,
    urlOf,
    env: {
      SEARXNG_URL: site.url,
      WEBHOUND_SEARCH: 'searxng',
      WEBHOUND_ALLOW_HOSTS: '127.0.0.1',
      WEBHOUND_PUBLIC_WEB: 'off',
    },
    /** The hook sees each request first, and may be async. A truthy result means that it has dealt with the request. */
    setFault(hook: Handler | undefined) {
      fault = hook;
    },
  };
}

const PORTS_PER_WORKER = 500;
let portsGiven = Math.floor(Math.random() * PORTS_PER_WORKER);

/**
 * A port that stays free until it is used. The system could hand one of its own range to another socket meanwhile,
 * so these lie below that range, and each worker has its own.
 */
export async function freePort(): Promise<number> {
  const worker = Number(process.env.VITEST_POOL_ID ?? 0) % 32;
  const port = 12_000 + worker * PORTS_PER_WORKER + (portsGiven++ % PORTS_PER_WORKER);
  const probe = await serve(() => {}, port).catch(() => undefined);
  await probe?.close();
  return probe ? port : freePort();
}
