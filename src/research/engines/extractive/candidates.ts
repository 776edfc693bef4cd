import { splitSentences } from '../../../text/sentences.ts';
import type { Term } from '../../../text/terms.ts';
import { holdsPhrase, phraseKey, type Span } from '../../../text/words.ts';
import { type Passage, type ResearchState, type SourceRecord, sourcesById } from '../../state.ts';
import { type Ask, coverage, type Matches, match, merge, weighAmong } from './ask.ts';

/** Its offsets are within its passage. */
export interface Sentence extends Span {
  text: string;
  terms: Term[];
  matches: Matches;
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
}

/** "Mercury (planet)" and "Springfield, Ohio" are about Mercury and Springfield. */
export const topicOf = (title: string): string => title.replace(/\s*\([^()]*\)\s*$/, '');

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
    holdsPhrase(asked, topic) && !stems.some((stem) => ask.named.has(stem)) ? Math.min(0.8, stems.length * 0.25) : 0;
  return sureness * Math.max(unmarked, ...shares);
}

function namingOf({ names, analyzer }: Ask, stems: Set<string>): number {
  const shares = names
    .map(({ text }) => analyzer.stems(text))
    .map((name) => name.filter((stem) => stems.has(stem)).length / Math.max(1, name.length));
  return names.length === 0 ? 1 : Math.max(...shares);
}

function measure(ask: Ask, passage: Passage, source: SourceRecord): Candidate {
  const sentences = splitSentences(passage.text).map(({ start, end }) => {
    const text = passage.text.slice(start, end);
    const terms = ask.analyzer.terms(text);
    return {
      start,
      end,
      text,
      terms,
      matches: match(
        ask,
        terms.map((term) => term.stem),
      ),
    };
  });
  const stems = sentences.flatMap((sentence) => sentence.terms.map((term) => term.stem));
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
    aboutness: aboutnessOf(ask, source.title),
  };
}

export function gatherPool(ask: Ask, state: ResearchState): Pool {
  const sources = sourcesById(state);
  const subject = ask.analyzer.stems(ask.question.subject ?? '');
  const candidates = state.passages
    .filter((passage) => passage.questionId === ask.question.id)
    .flatMap((passage) => {
      const source = sources.get(passage.sourceId);
      return source ? measure(ask, passage, source) : [];
    })
    .filter(({ matches }) => subject.every((stem) => matches.has(stem)));
  const weights = weighAmong(
    ask,
    candidates.map(({ matches }) => merge(matches)),
  );
  const relevances = new Map(candidates.map((candidate) => [candidate, coverage(weights, candidate.matches)]));
  return { ask, candidates, weights, relevance: (candidate) => relevances.get(candidate) ?? 0 };
}
