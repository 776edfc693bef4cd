import { EFFORT_PRICES } from '../money.ts';
import type { ReadFailure, SearchOutcome } from '../web/contract.ts';
import type { Ports } from './ports.ts';

// Every request of the harness goes through the ledger here. Each gives undefined when the budget cannot carry it.

export type PageResult = { ok: true; snapshotId: string } | ReadFailure;

export function paidSearch(
  ports: Ports,
  request: { query: string; page: number; language: string },
  occasion: string,
): Promise<SearchOutcome | undefined> {
  const key = `search:${occasion}:${request.page}:${request.query}`;
  return ports.ledger.spend({ key, kind: 'search', phase: 'searching', worstCase: EFFORT_PRICES.search }, async () => {
    const result = await ports.search.search({ ...request, signal: ports.signal });
    const answered = result.answeredBy.length > 0;
    const provider = result.answeredBy.join('+') || 'none';
    return { result, cost: answered ? EFFORT_PRICES.search : 0, billed: 0, provider, unfinished: !answered };
  });
}

export function paidRead(ports: Ports, url: string): Promise<PageResult | undefined> {
  const call = { key: `page:${url}`, kind: 'page', phase: 'reading', worstCase: EFFORT_PRICES.page } as const;
  return ports.ledger.spend<PageResult>(call, async () => {
    const outcome = await ports.reader.read(url, ports.signal);
    const terms = { billed: 0, provider: 'reader' };
    if (outcome.ok) {
      const snapshot = await ports.snapshots.savePage(outcome.url, outcome.document);
      return { ...terms, result: { ok: true, snapshotId: snapshot.id }, cost: EFFORT_PRICES.page };
    }
    const answered = !outcome.transient && outcome.reason !== 'robots' && outcome.reason !== 'refused';
    return { ...terms, result: outcome, cost: answered ? EFFORT_PRICES.page : 0, unfinished: outcome.transient };
  });
}

export function paidSitemap(ports: Ports, origin: string): Promise<string[] | undefined> {
  const call = { key: `sitemap:${origin}`, kind: 'page', phase: 'reading', worstCase: EFFORT_PRICES.page } as const;
  return ports.ledger.spend(call, async () => ({
    result: await ports.reader.sitemap(origin, ports.signal),
    cost: EFFORT_PRICES.page,
    billed: 0,
    provider: 'reader',
  }));
}
