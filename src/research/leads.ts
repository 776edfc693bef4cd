import { searchTerms } from '../text/page-index.ts';
import { splitSentences } from '../text/sentences.ts';
import { squeeze } from '../text/words.ts';
import { isTitleOf } from './datasets/rows/names.ts';
import type { StepContext } from './engine.ts';
import { namedProducts } from './products.ts';
import { errorQueries, mainQuery, namesAskedAbout, namesIn, ownQuery, partQueries } from './prompt.ts';
import { LEADING, type QuestionRanking } from './rank.ts';
import { type Lead, type Question, type SearchLead, sourcesById, usesWeb } from './state.ts';

/** The page that a precise query is after is among its first results. */
const PAGES_PER_QUERY = 4;
const RESULTS_PER_PAGE = 10;

const search = ({ id }: Question, query: string, rest: Partial<SearchLead> = {}): SearchLead => ({
  kind: 'search',
  questionId: id,
  query,
  page: 1,
  take: PAGES_PER_QUERY,
  ...rest,
});

/** The first of each list, then the second of each, and so on. */
export const interleave = <Item>(lists: Item[][]): Item[] =>
  lists
    .flatMap((list) => list.map((item, place) => ({ item, place })))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);

/** The caller's queries, the question itself, and its error messages and parts. */
export function openingLeads(question: Question, { depth }: StepContext): SearchLead[] {
  const given = question.queries.map((query) => search(question, query, { isHinted: true }));
  if (given.length > 0) return [...given, search(question, mainQuery(question), { take: PAGES_PER_QUERY / 2 })];
  // A part that names nothing waits until the product is known.
  const parts = partQueries(question).filter((part) => namesAskedAbout(part).length > 0);
  return [
    search(question, mainQuery(question), { take: Math.min(RESULTS_PER_PAGE, depth.pagesPerSearch) }),
    ...[...errorQueries(question).slice(0, 2), ...parts].map((query) => search(question, query)),
  ];
}

/** Where to look next, going by the names, links and headings of a question's best passages. */
export async function followUpLeads(
  { question, passages, pages }: QuestionRanking,
  step: StepContext,
): Promise<Lead[]> {
  const { state, depth } = step;
  if (!usesWeb(state)) return [];
  const sources = sourcesById(state);
  // What a user's file says is private, and never goes into a web query.
  const onWeb = state.sources.filter(({ party }) => party !== 'user');
  const seeds = passages
    .filter(({ pageId }) => sources.get(pageId)?.party !== 'user')
    .slice(0, Math.max(LEADING, depth.searchesPerCycle / 2));
  const asked = ownQuery(question);
  const askedTerms = new Set(searchTerms(asked));
  const product = namedProducts(mainQuery(question), onWeb).slice(0, 1).join('');
  const onProduct = (words: string) => (words.includes(product) ? words : `${product} ${words}`);
  const lacksPage = (name: string) => name !== product && !onWeb.some(({ title }) => isTitleOf(title, name));
  const lookUp = (name: string, words = '') =>
    search(question, onProduct(squeeze(`${name} ${words}`)), {
      about: name,
      seeksOwnPage: true,
      take: PAGES_PER_QUERY / 2,
    });

  const ownNames = namesAskedAbout(asked)
    .filter(lacksPage)
    .map((name) => lookUp(name));
  const newNames = seeds.slice(0, LEADING).map(({ text, textInContext }) => {
    const held = new Set(searchTerms(textInContext));
    const unanswered = asked
      .split(' ')
      .filter((word) => searchTerms(word).some((term) => !held.has(term)))
      .join(' ');
    const relevance = (sentence: string) => new Set(searchTerms(sentence).filter((term) => askedTerms.has(term))).size;
    const sentences = splitSentences(text).map(({ start, end }) => text.slice(start, end));
    return sentences
      .sort((a, b) => relevance(b) - relevance(a))
      .flatMap(namesIn)
      .filter((name) => lacksPage(name) && searchTerms(name).some((term) => !askedTerms.has(term)))
      .map((name) => lookUp(name, unanswered));
  });
  const headings = seeds
    .flatMap(({ headings }) => headings.slice(-1))
    .map((heading) => search(question, onProduct(heading.replace(/^[\d.]+ /, '').slice(0, 100)), { about: heading }));
  const parts =
    question.queries.length > 0 ? [] : partQueries(question).map((part) => search(question, onProduct(part)));

  const links: string[] = [];
  for (const { pageId, start, end } of seeds) {
    const document = await pages.find(({ id }) => id === pageId)?.load();
    const within = document?.links.filter(({ offset = -1 }) => offset >= start && offset < end) ?? [];
    links.push(...within.map(({ url }) => url));
  }
  const isRead = new Set(state.sources.flatMap(({ aliases }) => aliases));
  const unread = [...new Set(links)].filter((url) => !isRead.has(url)).slice(0, depth.pagesPerSearch / 2);
  const nextPage = search(question, mainQuery(question), { page: 2, take: depth.pagesPerSearch - RESULTS_PER_PAGE });
  const hasMore = state.searches.some(({ query, hits }) => query === nextPage.query && hits >= RESULTS_PER_PAGE);
  const [fromBest = [], ...fromOthers] = newNames;
  return [
    ...unread.map((url): Lead => ({ kind: 'page', url, questionId: question.id })),
    ...parts,
    ...(nextPage.take > 0 && hasMore ? [nextPage] : []),
    ...ownNames,
    ...fromBest.slice(0, LEADING),
    ...interleave([headings, ...fromOthers, fromBest.slice(LEADING)]),
  ].slice(0, 4 * depth.searchesPerCycle);
}

/** What to search and read next. Every open question's best lead comes before any question's second. */
export function proposeLeads(step: StepContext): Lead[] {
  const { state, depth } = step;
  const open = state.questions.filter(({ isSettled }) => !isSettled);
  return interleave(
    open.map((question): Lead[] => {
      const unread = state.backlog.filter(({ questionId }) => questionId === question.id);
      return [...openingLeads(question, step), ...question.followUps, ...unread.slice(0, depth.pagesPerSearch / 2)];
    }),
  );
}
