import type { ParsedDocument } from '../../../documents/document.ts';
import { type PassageSpan, splitPassages } from '../../../text/passages.ts';
import type { Analyzer } from '../../../text/terms.ts';
import type { Engine } from '../../engine.ts';
import type { Passage } from '../../state.ts';
import { type Ask, analyse, coverage, isPair, match, merge, weighAmong } from './ask.ts';
import { GIVES_ADVICE, WARNS } from './english.ts';
import { fitOf, isEntry } from './fit.ts';
import { introductionsOf } from './introductions.ts';

const LINKS_PER_PASSAGE = 20;
const ON_TOPIC = 0.25;

type Indexed = PassageSpan & { stems: string[]; headingStems: string[]; introduces: Passage['introduces'] };

// A page is looked at once for each question and each name that led to it.
const indexes = new WeakMap<ParsedDocument, Indexed[]>();

function indexOf(document: ParsedDocument, analyzer: Analyzer): Indexed[] {
  const index = indexes.get(document) ?? buildIndex(document, analyzer);
  indexes.set(document, index);
  return index;
}

function buildIndex(document: ParsedDocument, analyzer: Analyzer): Indexed[] {
  const introduces = introductionsOf(document);
  return splitPassages(document).map((span) => ({
    ...span,
    introduces: introduces(span),
    stems: analyzer.stems(document.text.slice(span.start, span.end)),
    headingStems: analyzer.stems([...span.headings, span.columns ?? ''].join(' ')),
  }));
}

/** For a broad question, a page is also read as a person would skim it: how its sections open, and what it advises. */
function skim(index: Indexed[], { title, text }: ParsedDocument, ask: Ask, most: number): Indexed[] {
  const fitting = index.filter(({ introduces, headings }) => introduces && fitOf(ask, headings.at(-1) ?? '') > 0.5);
  if (fitOf(ask, title) < ON_TOPIC) return fitting.slice(0, most);
  const prose = index.filter(({ headings }) => !headings.some((heading) => isEntry(heading, title)));
  const advises = ({ start, end, headings }: Indexed) =>
    GIVES_ADVICE.test(`${headings.at(-1)} ${text.slice(start, end)}`);
  return [
    ...fitting.slice(0, most),
    ...prose.filter(({ introduces }) => introduces).slice(0, 2 * most),
    ...prose.filter(advises).slice(0, 3 * most),
    ...index.filter(({ start, end }) => WARNS.test(text.slice(start, end))).slice(0, most),
  ];
}

/** The passages of a page that have most of the question's terms, and its opening when its title has some. */
export const extract: Engine['extract'] = async ({ document }, { question, about = '' }, { state, depth }) => {
  const ask = analyse({ ...question, text: `${question.text} ${about}` }, state.language);
  const index = indexOf(document, ask.analyzer);
  const inTitle = match(ask, ask.analyzer.stems(document.title));
  const matched = index.map((passage) => ({
    passage,
    inText: match(ask, passage.stems),
    inHeadings: match(ask, passage.headingStems),
  }));
  const weights = weighAmong(
    ask,
    matched.map(({ inText }) => inText),
  );

  const ranked = matched
    .map((it) => ({
      ...it,
      score: coverage(weights, merge(it.inText, it.inHeadings)) + coverage(weights, it.inHeadings) / 2,
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  // A manual on one page has more to give than a short article.
  const most = Math.round(depth.passagesPerPage * Math.max(1, Math.log10(index.length)));
  const best = ranked.slice(0, most);
  // The answer may be the one place with a word that the best passages lack.
  const covered = merge(...best.map(({ inText }) => inText));
  const rest = ranked
    .slice(most)
    .filter(({ inText }) => [...inText.keys()].some((key) => !isPair(key) && !covered.has(key)));
  const chosen = new Set([
    ...(inTitle.size > 0 ? index.slice(0, 1) : []),
    ...[...best, ...rest.slice(0, 2)].map(({ passage }) => passage),
    ...(ask.kind === 'survey' ? skim(index, document, ask, most) : []),
  ]);

  return [...chosen].map(({ start, end, headings, columns, introduces }) => ({
    ...{ start, end, headings, columns, introduces },
    text: document.text.slice(start, end),
    opening: start === index[0]?.start,
    code: document.blocks
      .filter((block) => block.kind === 'code' && block.start < end && block.end > start)
      .map((block) => ({ start: Math.max(0, block.start - start), end: Math.min(end, block.end) - start })),
    links: document.links
      .filter(({ offset = -1 }) => offset >= start && offset < end)
      .slice(0, LINKS_PER_PASSAGE)
      .map(({ text, url }) => ({ text, url })),
  }));
};
