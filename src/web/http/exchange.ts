import type { Dispatcher } from 'undici';
import type { WebTuning } from '../tuning.ts';
import { decompress, tooLarge } from './compression.ts';
import { FetchFailure, failureOfError, failureOfStatus } from './failure.ts';
import { retryTime } from './retry-after.ts';
import { untilAborted } from './until-aborted.ts';

/** Fewer bytes than this within the stall time count as silence, which ends a trickle early. */
const PROGRESS_BYTES = 1024;

export interface Message {
  url: URL;
  headers?: Record<string, string>;
  /** Makes it a POST. */
  body?: string;
  method?: string;
  /** For a browser, which shows error pages too. A demand for a pause is still a failure. */
  anyStatus?: boolean;
  /** In place of the size cap that goes with the reply's type. */
  maxBytes?: number;
  signal?: AbortSignal;
}

/** A success or a redirect. Every other status is a FetchFailure. */
export interface Reply {
  url: URL;
  status: number;
  headers: Record<string, string | undefined>;
  /** Every Set-Cookie header, when `anyStatus` was asked for. */
  cookies?: string[];
  bytes: Buffer;
}

/** One request and its reply, within the deadlines and size caps. */
export async function exchange(message: Message, route: () => Promise<Dispatcher>, tuning: WebTuning): Promise<Reply> {
  const { url, body } = message;
  const watch = watchProgress(message, tuning);
  try {
    const dispatcher = await untilAborted(route(), watch.signal);
    const sending = dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: message.method ?? (body === undefined ? 'GET' : 'POST'),
      headers: { 'accept-encoding': 'gzip, br', ...message.headers },
      body,
      signal: watch.signal,
    });
    // undici notices an abort only once it has connected.
    const response = await untilAborted(sending, watch.signal);
    watch.received(PROGRESS_BYTES);
    return await receive(message, response, watch.received, tuning);
  } catch (error) {
    message.signal?.throwIfAborted();
    throw failureOfError(url.host, watch.signal.aborted ? watch.signal.reason : error);
  } finally {
    watch.end();
  }
}

async function receive(
  { url, maxBytes, anyStatus }: Message,
  response: Dispatcher.ResponseData,
  received: (bytes: number) => void,
  tuning: WebTuning,
): Promise<Reply> {
  const { statusCode: status, body } = response;
  const headers = Object.fromEntries(
    Object.entries(response.headers).map(([name, value]) => [name, [value].flat()[0]]),
  );
  // A body that is left unread is destroyed when the watch ends, and reports that as an error.
  body.on('error', () => {});
  const failure = status >= 400 ? failureOfStatus(url.host, status, retryTime(headers, Date.now())) : undefined;
  if (failure && (!anyStatus || failure.reason === 'throttled')) throw failure;
  const head = { url, status, headers, ...(anyStatus && { cookies: [response.headers['set-cookie'] ?? []].flat() }) };
  if (status >= 300 && !failure) return { ...head, bytes: Buffer.alloc(0) };

  const type = headers['content-type']?.toLowerCase() ?? '';
  const media = /^(image|audio|video|font)\/[\w.+-]+/.exec(type);
  if (media) throw new FetchFailure('unreadable', `${url.host} sent ${media[0]}, which is not a document.`);
  const cap = maxBytes ?? (/^text\/|[/+](xml|json)/.test(type) ? tuning.maxTextBytes : tuning.maxFileBytes);
  if (Number(headers['content-length']) > cap) throw tooLarge(url.host, cap);

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > cap) throw tooLarge(url.host, cap);
    chunks.push(chunk);
    received(chunk.length);
  }
  const bytes = await decompress(Buffer.concat(chunks), headers['content-encoding'] ?? '', url.host, cap);
  return { ...head, bytes };
}

function watchProgress({ url, signal }: Message, { stallMs, deadlineMs }: WebTuning) {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const expire = (afterMs: number, what: string, attempts: number) =>
    setTimeout(() => {
      controller.abort(new FetchFailure('timeout', `${url.host} ${what} ${afterMs / 1000} s.`, { attempts }));
    }, afterMs);
  const stall = expire(stallMs, 'stalled for', 2);
  const deadline = expire(deadlineMs, 'did not finish its reply within', 1);
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();

  let sinceRefresh = 0;
  return {
    signal: controller.signal,
    received(bytes: number) {
      sinceRefresh += bytes;
      if (sinceRefresh < PROGRESS_BYTES) return;
      sinceRefresh = 0;
      stall.refresh();
    },
    end() {
      clearTimeout(stall);
      clearTimeout(deadline);
      signal?.removeEventListener('abort', abort);
      abort();
    },
  };
}
