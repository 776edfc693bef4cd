import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { z } from 'zod';
import { tooLarge } from '../http/compression.ts';
import { FetchFailure, failureOfStatus } from '../http/failure.ts';
import { BOT_WALL, SCRIPT_SHELL } from '../reading/notices.ts';
import { findNotice } from '../reading/screen.ts';
import type { Traffic } from './traffic.ts';

/** A page is ready when its text and its requests have been still for this long. */
const QUIET_MS = 600;
const POLL_MS = 200;

const Snapshot = z.object({ title: z.string(), text: z.string(), html: z.string() });
type Snapshot = z.infer<typeof Snapshot>;

interface Visit {
  url: URL;
  /** After this, the page is taken as it is. */
  waitMs: number;
  maxChars: number;
  signal: AbortSignal;
}

/** Opens an address and waits for its scripts, and for any interstitial that clears by itself. */
export async function visit(page: Page, traffic: Traffic, { url, waitMs, maxChars, signal }: Visit) {
  await page.goto(url.href, { waitUntil: 'commit', timeout: 0 }).catch((error) => {
    throw failureOf(traffic) ?? error;
  });
  const giveUpAt = Date.now() + waitMs;
  let seen: Snapshot | undefined;
  let changedAt = Date.now();
  while (Date.now() < giveUpAt && !traffic.failure) {
    await sleep(POLL_MS, undefined, { signal });
    const now = await snapshot(page, maxChars);
    if (!now || now.text !== seen?.text) changedAt = Date.now();
    seen = now ?? seen;
    if (seen && seen.html.length > maxChars) throw tooLarge(url.host, maxChars);
    const quiet = traffic.pending === 0 && Date.now() - Math.max(changedAt, traffic.lastActiveAt) >= QUIET_MS;
    if (quiet && seen && !mayClear(seen)) break;
  }
  const failure = failureOf(traffic);
  if (failure) throw failure;
  if (!seen || !traffic.page) throw new FetchFailure('unreadable', `${url.host} showed nothing in the browser.`);
  // Not the address bar, which a script can rewrite.
  return { url: traffic.page.url.href, html: seen.html };
}

function failureOf({ failure, page }: Traffic): unknown {
  return failure ?? (page && page.status >= 400 ? failureOfStatus(page.url.host, page.status, undefined) : undefined);
}

/** Gives nothing while one document is replacing another. */
async function snapshot(page: Page, maxChars: number): Promise<Snapshot | undefined> {
  const script = `({
    title: document.title,
    text: (document.body?.innerText ?? '').slice(0, ${maxChars}),
    html: document.documentElement.outerHTML.slice(0, ${maxChars + 1}),
  })`;
  return Snapshot.safeParse(await page.evaluate(script).catch(() => undefined)).data;
}

function mayClear(page: Snapshot): boolean {
  const notice = findNotice(page, Buffer.from(page.html));
  return notice === BOT_WALL || notice === SCRIPT_SHELL;
}
