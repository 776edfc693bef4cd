import { detectLanguage } from '../../text/language.ts';
import type { Span } from '../../text/words.ts';
import type { Verdict } from '../results.ts';
import { findDeciding, swapsAWord } from './deciding.ts';
import type { Fault } from './fault.ts';
import { findFaults } from './faults.ts';
import { narrow } from './narrow.ts';
import { saysTheOpposite } from './opposites.ts';
import { overreaches } from './stance.ts';

export { type Fault, findFaults };

export interface CodeCheck {
  verdict: Exclude<Verdict, 'unchecked'>;
  /** The spans of the source that decide it, the most telling first. */
  spans: Span[];
  faults: Fault[];
}

/** The share of a statement's terms that the deciding sentences must hold to speak of the same thing. */
const SAME_MATTER = 0.65;
/** Below this share, a source only has some words in common with the statement. */
const RELATED = 0.4;

const isOfAmount = ({ kind }: Fault): boolean => kind === 'figure' || kind === 'unit' || kind === 'date';

/** The one figure, unit or date in which two sentences differ. With more, they may speak of different things. */
function rivalAmount(statement: string, sentence: string): Fault | undefined {
  const wrong = findFaults(statement, sentence).filter(isOfAmount);
  return wrong.length === 1 && findFaults(sentence, statement).some(isOfAmount) ? wrong[0] : undefined;
}

/** What a source says of a statement, by checks in code alone. */
export function checkAgainst(statement: string, whole: string): CodeCheck {
  const { text: source, inSource } = narrow(statement, whole);
  const said = { text: statement, language: detectLanguage(statement) };
  const { sentences, coverage, twin } = findDeciding(said, source);
  const textAt = (span?: Span) => (span ? source.slice(span.start, span.end) : '');
  const spansOf = (spans: Span[]) => spans.map(inSource);

  const faults = findFaults(statement, source);
  const rival = twin && rivalAmount(statement, textAt(twin));
  if (twin && rival) {
    // The source has the figure elsewhere, perhaps for something else.
    const verdict = faults.some(isOfAmount) ? 'contradicted' : 'partial';
    return { verdict, spans: spansOf([twin]), faults: [rival] };
  }
  if (coverage < RELATED) return { verdict: 'unsupported', spans: [], faults };
  const found = { spans: spansOf(sentences), faults };
  if (coverage < SAME_MATTER) return { verdict: faults.length > 0 ? 'unsupported' : 'partial', ...found };

  const deciding = sentences.map(textAt).join('\n');
  const isReversed = said.language === 'en' && saysTheOpposite(statement, deciding);
  if (isReversed || faults.some(({ kind }) => kind === 'negation' || kind === 'unit'))
    return { verdict: 'contradicted', ...found };
  const isAltered = sentences.length === 1 && swapsAWord(said, deciding);
  const isWhole = faults.length === 0 && !isAltered && !overreaches(said, deciding);
  return { verdict: isWhole ? 'supported' : 'partial', ...found };
}
