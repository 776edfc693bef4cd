import { type Micros, toDollars } from '../money.ts';

/** How hard to try. Every figure grows with the budget. */
export interface Depth {
  searchesPerCycle: number;
  /** How many further pages of results a broad question gets in a cycle. */
  resultPages: number;
  pagesPerSearch: number;
  passagesPerPage: number;
  findingsPerQuestion: number;
  /** How many cycles in a row may bring no new evidence before the session ends. */
  idleCycles: number;
}

export function depthFor(budget: Micros): Depth {
  // 1 at one dollar, and it doubles each time the budget is four times as large.
  const scale = Math.sqrt(toDollars(budget));
  const scaled = (atOneDollar: number, least: number, most: number) =>
    Math.min(most, Math.max(least, Math.round(atOneDollar * scale)));
  return {
    searchesPerCycle: scaled(5, 1, 16),
    resultPages: scaled(1.4, 1, 8),
    pagesPerSearch: scaled(10, 5, 20),
    passagesPerPage: scaled(3, 3, 8),
    findingsPerQuestion: scaled(10, 5, 50),
    idleCycles: scaled(2, 2, 5),
  };
}
