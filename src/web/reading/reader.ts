import { type DocumentParser, type ParsedDocument, shownText } from '../../documents/document.ts';
import { messageOf } from '../../errors.ts';
import type { Reader } from '../contract.ts';
import type { Reply } from '../http/exchange.ts';
import { FetchFailure } from '../http/failure.ts';
import type { Fetcher } from '../http/fetcher.ts';
import { webAddress } from '../http/redirect.ts';
import { createRobots } from './robots.ts';
import { findNotice } from './screen.ts';
import { createSitemapReader } from './sitemap.ts';

const ACCEPT = 'text/html, application/xhtml+xml, application/pdf;q=0.9, text/*;q=0.8, */*;q=0.5';

export function createReader(fetcher: Fetcher, parser: DocumentParser): Reader {
  const robots = createRobots(fetcher);

  async function parse(reply: Reply, signal: AbortSignal | undefined): Promise<ParsedDocument> {
    const { href, host } = reply.url;
    const raw = { bytes: reply.bytes, name: href, url: href, contentType: reply.headers['content-type'] };
    const document = await parser.parse(raw, signal).catch((error) => {
      // Walls and shells often have no text at all, and are the better explanation.
      if (raw.contentType?.includes('html')) refuseNotice({ title: '', text: '' }, reply);
      throw new FetchFailure('unreadable', messageOf(error));
    });
    if (document.format !== 'pdf') refuseNotice({ title: document.title, text: shownText(document) }, reply);
    if (document.text.trim() === '') throw new FetchFailure('unreadable', `${host} sent a page with no text.`);
    return document;
  }

  return {
    async read(address, signal) {
      try {
        const permit = (url: URL) => robots.permit(url, signal);
        const reply = await fetcher.get({ url: webAddress(address), headers: { accept: ACCEPT }, permit, signal });
        return { ok: true, url: reply.url.href, document: await parse(reply, signal) };
      } catch (error) {
        signal?.throwIfAborted();
        const { reason, message, transient, retryAt } =
          error instanceof FetchFailure ? error : new FetchFailure('unreadable', messageOf(error));
        return { ok: false, reason, message, transient, ...(retryAt && { retryAt }) };
      }
    },
    sitemap: createSitemapReader(fetcher, robots),
  };
}

function refuseNotice(page: Pick<ParsedDocument, 'title' | 'text'>, { url, bytes }: Reply): void {
  const notice = findNotice(page, bytes);
  if (notice) throw new FetchFailure(notice.reason, `${url.host} showed ${notice.what}.`);
}
