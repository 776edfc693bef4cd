import type { Page } from 'playwright-core';
import type { Message, Reply } from '../http/exchange.ts';
import { webAddress } from '../http/redirect.ts';

const MAX_REQUESTS = 300;
const MAX_BYTES = 50 * 1024 * 1024;

/** Pictures, fonts, video and beacons add no text. */
const WANTED = new Set(['Document', 'Script', 'Stylesheet', 'XHR', 'Fetch', 'Preflight', 'Other']);
/** The fetcher sets these itself, so sites see Webhound's User-Agent here as everywhere. */
const OUR_HEADERS = /^(user-agent|host|connection|content-length|accept-encoding)$/i;
/** The body is handed over whole and decompressed, and cookies come in a list of their own. */
const SPENT_HEADERS = /^(content-encoding|content-length|transfer-encoding|set-cookie)$/;

/** Sends one request under the address guard. `isPage` sets the page's own address apart from what it loads. */
export type Send = (message: Message, isPage: boolean) => Promise<Reply>;

export interface Traffic {
  pending: number;
  lastActiveAt: number;
  /** The latest answer for the page itself, after any redirect or reload. */
  page?: Reply;
  /** Why the page itself could not be fetched. */
  failure?: unknown;
}

/**
 * Answers a page's requests in place of the network. Playwright's own routing is not used, as it does not see the
 * request that follows a redirect.
 */
export async function relayTraffic(page: Page, send: Send, signal: AbortSignal): Promise<Traffic> {
  const traffic: Traffic = { pending: 0, lastActiveAt: Date.now() };
  const devtools = await page.context().newCDPSession(page);
  const { frameTree } = await devtools.send('Page.getFrameTree');
  let requests = 0;
  let bytes = 0;

  devtools.on('Fetch.requestPaused', async ({ requestId, request, resourceType, frameId }) => {
    const isPage = resourceType === 'Document' && frameId === frameTree.frame.id;
    // This fails only when the page has gone.
    const refuse = () => devtools.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' }).catch(() => {});
    if (!WANTED.has(resourceType) || requests >= MAX_REQUESTS || bytes > MAX_BYTES) return refuse();
    requests += 1;
    traffic.pending += 1;
    try {
      const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !OUR_HEADERS.test(name)));
      const { url, method, postData: body } = request;
      const reply = await send({ url: webAddress(url), method, headers, body, anyStatus: true, signal }, isPage).catch(
        (error) => {
          if (isPage) traffic.failure = error;
          throw error;
        },
      );
      bytes += reply.bytes.length;
      if (isPage) traffic.page = reply;
      await devtools.send('Fetch.fulfillRequest', { requestId, ...responseOf(reply) });
    } catch {
      await refuse();
    } finally {
      traffic.pending -= 1;
      traffic.lastActiveAt = Date.now();
    }
  });
  await devtools.send('Fetch.enable');
  return traffic;
}

function responseOf({ status, headers, cookies = [], bytes }: Reply) {
  const kept = Object.entries(headers).filter(([name]) => !SPENT_HEADERS.test(name));
  return {
    responseCode: status,
    responsePhrase: 'Relayed',
    responseHeaders: [
      ...kept.map(([name, value = '']) => ({ name, value })),
      ...cookies.map((value) => ({ name: 'set-cookie', value })),
    ],
    body: bytes.toString('base64'),
  };
}
