import { idf } from '../text/bm25.ts';
import { searchTerms } from '../text/page-index.ts';
import { namesAskedAbout, ownQuery } from './prompt.ts';
import { LEADING, type QuestionRanking } from './rank.ts';
import type { RankedPassage } from './ranker.ts';
import type { Answer } from './results.ts';
import type { Question } from './state.ts';

// Which passages bear on a question, and whether they answer it. Scores are the reranker's logits, from about -11 to 11.

/** Nine in ten questions asked of unrelated pages have no passage above this, and nearly all others have one. */
const RELEVANT_SCORE = -7;
/** The same for BM25 alone, as the share of a query's terms that a passage has. */
const RELEVANT_COVERAGE = 0.2;
/** A passage this far below the best is filler. For BM25 alone, that is one with under a third of the best's coverage. */
const FILLER_GAP = 8;
/** This score also passes what is only on the subject, so an answer must have every term of the query too. */
const ANSWER_SCORE = 4;
/** Written as code is: with an underscore, an inner capital, or a bracket after it. */
const IDENTIFIER = /\w_\w|\p{Ll}\p{Lu}|\($/u;

/** Gives the share of a query's terms that a text has, where a rare term counts for more. */
function coverageOf(query: string, { pages }: QuestionRanking): (terms: Set<string>) => number {
  const indexes = pages.map(({ index }) => index.terms);
  const weights = [...new Set(searchTerms(query))].map((term) => ({ term, weight: idf(indexes, term) }));
  const sum = (some: typeof weights) => some.reduce((total, { weight }) => total + weight, 0);
  return (terms) => sum(weights.filter(({ term }) => terms.has(term))) / (sum(weights) || 1);
}

const termsIn = ({ textInContext }: RankedPassage) => new Set(searchTerms(textInContext));

/** The ranking without filler. Empty when nothing in it bears on the question. */
export function relevantPassages(ranking: QuestionRanking): RankedPassage[] {
  const { passages, queries, namedPageIds, fallback } = ranking;
  const coverages = fallback ? [...new Set(queries)].map((query) => coverageOf(query, ranking)) : [];
  const scores = passages.map((passage) => {
    if (!fallback) return Math.max(...passage.scores.map((score) => score ?? -Infinity));
    const terms = termsIn(passage);
    return Math.max(...coverages.map((coverage) => coverage(terms)));
  });
  const best = Math.max(...scores);
  if (best < (fallback ? RELEVANT_COVERAGE : RELEVANT_SCORE)) return [];
  const least = fallback ? best / 3 : Math.max(RELEVANT_SCORE, best - FILLER_GAP);
  // The page that a passage leads to may have the answer, and yet few of the question's words.
  const hops = namedPageIds.map((id) => passages.find(({ pageId }) => pageId === id));
  return passages.filter((passage, at) => (scores[at] ?? least) >= least || hops.includes(passage));
}

/** A question's names and identifiers. Where it has queries, the words that those repeat. */
function distinctiveWords(question: Question): string[] {
  const text = ownQuery(question);
  const hasQueries = question.queries.length > 0;
  const marked = new Set((hasQueries ? question.queries : namesAskedAbout(text)).flatMap(searchTerms));
  const words = (text.match(/[\p{L}\p{N}_]+\(?/gu) ?? []).filter(
    (word) => searchTerms(word).every((term) => marked.has(term)) || (!hasQueries && IDENTIFIER.test(word)),
  );
  return [...new Set(words.map((word) => word.replace('(', '')))];
}

/** BM25 cannot tell an answer, so without the reranker a question is never `answered`. */
export function judgeAnswer(ranking: QuestionRanking, relevant: RankedPassage[]): Answer {
  const { question, queries, pages, products } = ranking;
  const isKnown = (term: string) =>
    products.includes(term) || pages.some(({ index }) => index.terms.postings.has(term));
  const missingTerms = distinctiveWords(question).filter((word) => !searchTerms(word).every(isKnown));
  if (relevant.length === 0) return { status: 'not_found', missingTerms };

  const leading = relevant
    .slice(0, Math.max(LEADING, question.queries.length))
    .map((it) => ({ ...it, held: termsIn(it) }));
  const [itself, ...byQuery] = queries.slice(0, question.queries.length + 1).map((query, at) => {
    const terms = searchTerms(at === 0 ? ownQuery(question) : query).filter((term) => !products.includes(term));
    return leading.some(
      ({ scores, held }) => (scores[at] ?? 0) >= ANSWER_SCORE && terms.every((term) => held.has(term)),
    );
  });
  // One query of many may ask about a side issue.
  const share = byQuery.filter(Boolean).length / byQuery.length;
  if (missingTerms.length === 0) return { status: itself || share >= 1 / 2 ? 'answered' : 'unsure', missingTerms };
  // A word that the caller searched for, and no source has, is what the question is about.
  return { status: share === 0 ? 'not_found' : 'unsure', missingTerms };
}

/** A report is `answered` when all its questions are, and `not_found` when all of them are that. */
export function overallAnswer(questions: Question[]): Answer {
  const statuses = new Set(questions.map(({ answer }) => answer?.status ?? 'unsure'));
  const [only = 'not_found'] = statuses;
  return {
    status: statuses.size > 1 ? 'unsure' : only,
    missingTerms: [...new Set(questions.flatMap(({ answer }) => answer?.missingTerms ?? []))],
  };
}
