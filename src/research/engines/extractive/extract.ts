import type { ParsedDocument } from '../../../documents/document.ts';
import { type PassageSpan, splitPassages } from '../../../text/passages.ts';
import type { Analyzer } from '../../../text/terms.ts';
import type { Engine } from '../../engine.ts';
import { analyse, coverage, match, merge, weighAmong } from './ask.ts';

const LINKS_PER_PASSAGE = 20;

type Indexed = PassageSpan & { stems: string[]; headingStems: string[] };

// A page is looked at once for each question and each name that led to it.
const indexes = new WeakMap<ParsedDocument, Indexed[]>();

function indexOf(document: ParsedDocument, analyzer: Analyzer): Indexed[] {
  const index =
    indexes.get(document) ??
    splitPassages(document).map((span) => ({
      ...span,
      stems: analyzer.stems(document.text.slice(span.start, span.end)),
      headingStems: analyzer.stems([...span.headings, span.columns ?? ''].join(' ')),
    }));
  indexes.set(document, index);
  return index;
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

  const best = matched
    .map(({ passage, inText, inHeadings }) => ({
      passage,
      score: coverage(weights, merge(inText, inHeadings)) + coverage(weights, inHeadings) / 2,
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    // A manual on one page has more to give than a short article.
    .slice(0, Math.round(depth.passagesPerPage * Math.max(1, Math.log10(index.length))))
    .map(({ passage }) => passage);
  const chosen = new Set([...(inTitle.size > 0 ? index.slice(0, 1) : []), ...best]);

  return [...chosen].map(({ start, end, headings, columns }) => ({
    ...{ start, end, headings, columns },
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
