import { splitSentences } from '../../../text/sentences.ts';
import type { Term } from '../../../text/terms.ts';
import { holdsPhrase, phraseKey, type Span } from '../../../text/words.ts';
import { type Passage, type Question, type ResearchState, type SourceRecord, sourcesById } from '../../state.ts';
import { type Ask, coverage, isRequestWord, type Matches, match, merge, weighAmong } from './ask.ts';
import { isPoint, topicOf } from './fit.ts';
import { PASSAGE } from './weights.ts';

/** Its offsets are within its passage. */
export interface Sentence extends Span {
  text: string;
  terms: Term[];
  /** Its stems, without figures. */
  words: Set<string>;
  matches: Matches;
  /** Code counts as one sentence a block. A fragment, such as a line of a table of contents, states nothing. */
  form: 'statement' | 'fragment' | 'code';
}

/** A passage, measured against a question. */
export interface Candidate {
  passage: Passage;
  source: SourceRecord;
  sentences: Sentence[];
  stems: Set<string>;
  /** Phrase keys of its text, and of what its source is about. */
  phrase: string;
  topic: string;
  topicStems: string[];
  /** The share of the fullest of the question's names that it mentions. */
  naming: number;
  /** In its title and headings alone, and in those and its text. */
  framing: Matches;
  matches: Matches;
  /** How surely its source is about something that the question names, from 0 to 1. */
  aboutness: number;
}

/** Every passage held for a question. */
export interface Pool {
  ask: Ask;
  candidates: Candidate[];
  weights: Map<string, number>;
  relevance(candidate: Candidate): number;
  /** Its relevance against that of its source's best passage. A page's rank in a search is owed to that one. */
  standing(candidate: Candidate): number;
  /** Whether its source was pointed out, and not found. */
  isGiven(candidate: Candidate): boolean;
}

const LONG_FRAGMENT_TERMS = 9;
const SHORT_QUESTION_TERMS = 6;
const MANY_PASSAGES = 60;

export const makesStatement = ({ sentences }: Candidate): boolean => sentences.some(({ form }) => form === 'statement');

export const makesPoint = ({ form, text }: Sentence): boolean => form === 'statement' && isPoint(text);

/** From 1 for a search's first hit towards 0. */
export const searchRank = ({ passage }: Candidate): number => (passage.rank === undefined ? 0 : 3 / (3 + passage.rank));

function aboutnessOf(ask: Ask, title: string): number {
  const topic = phraseKey(topicOf(title));
  const asked = phraseKey(ask.question.text);
  const stems = ask.analyzer.stems(topicOf(title));
  if (stems.length === 0) return 0;
  const qualifier = ask.analyzer.stems(title).slice(stems.length);
  const sureness = qualifier.every((stem) => ask.weights.has(stem)) ? 1 : 0.85;
  const shares = ask.names.map((name) => {
    const nameStems = ask.analyzer.stems(name.text);
    const shared = nameStems.filter((stem) => stems.includes(stem)).length;
    const ofTitle = holdsPhrase(asked, topic) ? 1 : (0.9 * shared) / stems.length;
    return ((shared / Math.max(1, nameStems.length)) * Math.min(1, ofTitle)) ** 2;
  });
  // Names go unmarked in lower-case prompts and in scripts with no capitals.
  const unmarked =
    holdsPhrase(asked, topic) && !stems.some((stem) => ask.named.has(stem))
      ? Math.min(0.8, stems.length * (title.includes(' — ') ? 0.8 : 0.25))
      : 0;
  return sureness * Math.max(unmarked, ...shares);
}

function namingOf({ names, analyzer }: Ask, stems: Set<string>): number {
  const shares = names
    .map(({ text }) => analyzer.stems(text))
    .map((name) => name.filter((stem) => stems.has(stem)).length / Math.max(1, name.length));
  return names.length === 0 ? 1 : Math.max(...shares);
}

function formOf(text: string, terms: Term[], passage: Passage): Sentence['form'] {
  if (/[?？]$/.test(text)) return 'fragment';
  const isWhole = /[.!:;。！：।]["'”’)\]]*$/.test(text) && terms.length >= 2;
  // Rows, prices and "label: value" lines state facts with no full stop.
  const isFact = passage.columns !== undefined || /\S: \S|[$€£¥%]| \| /.test(text);
  return isWhole || isFact || terms.length >= LONG_FRAGMENT_TERMS ? 'statement' : 'fragment';
}

function sentencesOf(ask: Ask, passage: Passage): Sentence[] {
  const prose = splitSentences(passage.text).filter(
    ({ start, end }) => !passage.code.some((code) => start < code.end && end > code.start),
  );
  return [...prose, ...passage.code]
    .sort((a, b) => a.start - b.start)
    .map((span) => {
      const text = passage.text.slice(span.start, span.end);
      const terms = ask.analyzer.terms(text);
      const form = passage.code.includes(span) ? 'code' : formOf(text, terms, passage);
      const stems = terms.map(({ stem }) => stem);
      const words = new Set(stems.filter((stem) => !/^\d/.test(stem)));
      return { start: span.start, end: span.end, text, terms, form, words, matches: match(ask, stems) };
    });
}

function measure(ask: Ask, passage: Passage, source: SourceRecord): Candidate {
  const sentences = sentencesOf(ask, passage);
  const stems: string[] = [];
  for (const { terms } of sentences) for (const { stem } of terms) stems.push(stem);
  const heading = passage.headings.at(-1) ?? '';
  const isEntry = !passage.opening && holdsPhrase(phraseKey(ask.question.text), phraseKey(topicOf(heading)));
  const site = source.party === 'first' ? (URL.parse(source.url)?.hostname ?? '') : '';
  const frame = ask.analyzer.stems([source.title, site, ...passage.headings, passage.columns ?? ''].join(' '));
  return {
    passage,
    source,
    sentences,
    stems: new Set(stems),
    phrase: phraseKey(passage.text),
    topic: phraseKey(topicOf(source.title)),
    topicStems: ask.analyzer.stems(topicOf(source.title)),
    framing: match(ask, frame),
    naming: namingOf(ask, new Set([...frame, ...stems])),
    matches: match(ask, [...frame, '', ...stems]),
    aboutness: Math.max(aboutnessOf(ask, source.title), isEntry ? aboutnessOf(ask, heading) * PASSAGE.entry : 0),
  };
}

// Planning and judging look at the same passages in one step.
const measurements = new WeakMap<Passage, { question: Question; candidate: Candidate }>();

function measured(ask: Ask, passage: Passage, source: SourceRecord): Candidate {
  const known = measurements.get(passage);
  if (known?.question === ask.question) return known.candidate;
  const candidate = measure(ask, passage, source);
  measurements.set(passage, { question: ask.question, candidate });
  return candidate;
}

/** A passage is relevant for the terms that it has, more so when one statement has them together, or its own heading has. */
function relevanceOf(
  { matches, framing, sentences, passage }: Candidate,
  ask: Ask,
  weights: Map<string, number>,
): number {
  const statements = sentences.filter(({ form }) => form === 'statement');
  const together = Math.max(0, ...statements.map((sentence) => coverage(weights, merge(framing, sentence.matches))));
  const heading = passage.opening
    ? 0
    : coverage(weights, match(ask, ask.analyzer.stems(passage.headings.at(-1) ?? '')));
  const relevance =
    (1 - PASSAGE.together) * coverage(weights, matches) + PASSAGE.together * together + PASSAGE.heading * heading;
  return statements.length > 0 ? relevance : relevance * PASSAGE.noStatement;
}

/** The one word of a short question that sets it apart among many passages, as "bloat" does in a database's manual. */
function cruxOf({ terms }: Ask, candidates: Candidate[]): string | undefined {
  const stems = terms.map(({ stem }) => stem).filter((stem) => !isRequestWord(stem));
  if (stems.length > SHORT_QUESTION_TERMS || candidates.length < MANY_PASSAGES) return undefined;
  const [rarest, next] = stems
    .map((stem) => ({ stem, count: candidates.filter(({ matches }) => matches.has(stem)).length }))
    .filter(({ count }) => count > 1)
    .sort((a, b) => a.count - b.count);
  return rarest && next && rarest.count * 2 < next.count ? rarest.stem : undefined;
}

export function gatherPool(ask: Ask, state: ResearchState): Pool {
  const sources = sourcesById(state);
  const subject = ask.analyzer.stems(ask.question.subject ?? '');
  const criterion = ask.analyzer.stems(ask.question.criterion ?? '');
  const candidates = state.passages
    .filter((passage) => passage.questionId === ask.question.id)
    .flatMap((passage) => {
      const source = sources.get(passage.sourceId);
      return source ? measured(ask, passage, source) : [];
    })
    .filter(({ matches }) =>
      subject.every(
        (stem, at) =>
          matches.has(at === 0 ? stem : `${subject[at - 1]} ${stem}`) ||
          (at > 0 && !ask.weights.has(`${subject[at - 1]} ${stem}`)),
      ),
    )
    .filter(({ matches }) => criterion.length === 0 || criterion.some((stem) => matches.has(stem)));
  const weights = weighAmong(
    ask,
    candidates.map(({ matches }) => matches),
  );
  const crux = cruxOf(ask, candidates);
  const relevances = new Map(
    candidates.map((candidate) => [
      candidate,
      relevanceOf(candidate, ask, weights) * (crux && !candidate.matches.has(crux) ? PASSAGE.noCrux : 1),
    ]),
  );
  const best = new Map<SourceRecord, number>();
  for (const [{ source }, value] of relevances) best.set(source, Math.max(value, best.get(source) ?? 0));
  const relevance = (candidate: Candidate) => relevances.get(candidate) ?? 0;
  const standing = (candidate: Candidate) => relevance(candidate) / (best.get(candidate.source) || 1);
  const isGiven = ({ source }: Candidate) =>
    state.givenSourceIds.includes(source.id) || source.aliases.some((url) => state.givenUrls.includes(url));
  return { ask, candidates, weights, relevance, standing, isGiven };
}
