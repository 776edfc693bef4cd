// A search engine's stand-in: BM25 over whole pages. It shares no code with the product's ranker.

import { stemmer } from 'stemmer';
import type { Page } from './manuals.ts';

const K1 = 1.2;
/** Below the usual 0.75, which would hide a manual that is one very long page. */
const B = 0.3;
/** How many words of the text one word of the title counts for. */
const TITLE_WEIGHT = 5;
const SNIPPET_CHARACTERS = 200;
/** Indexes, source listings and a book's copy on one page, which sites keep from search engines. */
const UNLISTED = /\/(_modules\/|(genindex|search|print|toc|404)\.html$)/;

const splitWords = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function countTerms({ manual, title, text }: Page, stem: (word: string) => string) {
  const counts = new Map<string, number>();
  // On the web, a site's address names its product.
  const words = splitWords(`${manual} ${title} `.repeat(TITLE_WEIGHT) + text);
  for (const term of words.map(stem)) counts.set(term, (counts.get(term) ?? 0) + 1);
  return { counts, length: words.length };
}

/** The text around the first of the words that the page has. */
function snippet(text: string, words: string[]): string {
  const at = words.map((word) => text.search(new RegExp(`\\b${word}`, 'i'))).find((index) => index >= 0) ?? 0;
  const start = text.lastIndexOf(' ', at - SNIPPET_CHARACTERS / 4) + 1;
  return text.slice(start, start + SNIPPET_CHARACTERS);
}

export function createSearch(pages: Page[]) {
  const stems = new Map<string, string>();
  const stem = (word: string) => stems.get(word) ?? (stems.set(word, stemmer(word)).get(word) as string);
  const entries = pages.filter(({ id }) => !UNLISTED.test(id)).map((page) => ({ page, ...countTerms(page, stem) }));
  const meanLength = entries.reduce((sum, { length }) => sum + length, 0) / entries.length;

  function idf(term: string): number {
    const holders = entries.filter(({ counts }) => counts.has(term)).length;
    return Math.log(1 + (entries.length - holders + 0.5) / (holders + 0.5));
  }

  /** The results from rank `first`, counted from 0. */
  return function search(query: string, first: number, count: number) {
    const terms = [...new Set(splitWords(query))]
      .map((word) => ({ word, term: stem(word), weight: idf(stem(word)) }))
      .sort((a, b) => b.weight - a.weight);
    const rarestFirst = terms.map(({ word }) => word);
    return entries
      .map(({ page, counts, length }) => {
        const saturation = K1 * (1 - B + (B * length) / meanLength);
        const score = terms.reduce((sum, { term, weight }) => {
          const frequency = counts.get(term) ?? 0;
          return sum + (weight * frequency) / (frequency + saturation);
        }, 0);
        return { page, score };
      })
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(first, first + count)
      .map(({ page }) => ({ page, snippet: snippet(page.text, rarestFirst) }));
  };
}
