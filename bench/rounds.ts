import type { Visit } from './offline-web.ts';

/** As many as Webhound sends to a SearXNG at once. */
const SEARCHES_AT_ONCE = 6;

const originOf = (url: string) => new URL(url).origin;

/**
 * The longest chain of requests in which each needed the answer to the one before. A page needs the first search that
 * listed it, and its site's robots.txt. Any other request is planned from what was answered before it.
 * A request that only waited for its turn adds no round.
 */
export function dependentRounds(visits: Visit[]): number {
  const rounds = new Map<Visit, number>();
  const searchesIn = (round?: number) => [...rounds].filter(([{ kind }, its]) => kind === 'search' && its === round);

  function neededBy({ kind, url, arrivedAt }: Visit): Visit[] {
    const answered = [...rounds.keys()].filter(({ answeredAt }) => answeredAt <= arrivedAt);
    const isOfSite = (other: string) => originOf(other) === originOf(url);
    const search = answered.find(({ listed }) => (kind === 'robots' ? listed.some(isOfSite) : listed.includes(url)));
    if (search) return [search, ...answered.filter((other) => other.kind === 'robots' && isOfSite(other.url))];
    // After a full round of searches, the next may have been planned with them.
    return answered.filter(
      (other) => other.kind !== 'search' || searchesIn(rounds.get(other)).length < SEARCHES_AT_ONCE,
    );
  }

  for (const visit of visits)
    rounds.set(visit, 1 + Math.max(0, ...neededBy(visit).map((needed) => rounds.get(needed) ?? 0)));
  return Math.max(0, ...rounds.values());
}
