import { findNames } from '../../../text/names.ts';
import { holdsPhrase, phraseKey, type Span } from '../../../text/words.ts';
import { coverage, relatedStems } from './ask.ts';
import { type Candidate, type Pool, type Sentence, topicOf } from './candidates.ts';
import { W } from './weights.ts';

/** A name that a passage has and the question lacks. The next piece of the answer may lie behind it. */
export interface Bridge {
  text: string;
  key: string;
  stems: string[];
  sentence: Sentence;
  /** How likely it is the thing that the question leaves unnamed, from 0 to 1. */
  promise: number;
  /** From 0, when most sources have it, to 1. */
  rarity: number;
}

/** How close a name stands to a word that the question asks with, as in "directed by" for "the director of". */
function cueNear(name: Span, sentence: Sentence, { ask }: Pool): number {
  const isCue = (stem: string) => ask.weights.has(stem) && !ask.named.has(stem);
  const strength = (stem: string) => (isCue(stem) ? 1 : relatedStems(stem).some(isCue) ? 0.8 : 0);
  const before = sentence.terms.filter((term) => term.end <= name.start).reverse();
  const after = sentence.terms.filter((term) => term.start >= name.end);
  return Math.max(
    0,
    ...before.slice(0, 5).map(({ stem }, distance) => strength(stem) * 0.7 ** distance),
    ...after.slice(0, 3).map(({ stem }, distance) => 0.6 * strength(stem) * 0.6 ** distance),
  );
}

/** Where the sentence names the topic of another source, which finds names that no capital marks. */
function topicsIn(sentence: Sentence, from: Candidate, pool: Pool): (Span & { text: string })[] {
  const others = pool.candidates.filter((other) => other.topic !== from.topic && holdsPhrase(from.phrase, other.topic));
  return others.flatMap(({ source }) => {
    const text = topicOf(source.title);
    const start = sentence.text.indexOf(text);
    return start < 0 ? [] : { text, start, end: start + text.length };
  });
}

/** The bridges out of a passage, most promising first. */
export function bridgesFrom(from: Candidate, pool: Pool): Bridge[] {
  const { ask, weights, candidates } = pool;
  const bridges = new Map<string, Bridge>();
  const fit = (sentence: Sentence) =>
    coverage(weights, sentence.matches, from.aboutness > 0.5 ? from.framing : undefined);
  const bestFit = Math.max(1e-9, ...from.sentences.map(fit));

  function add(text: string, sentence: Sentence, promise: number): void {
    const [key, stems] = [phraseKey(text), ask.analyzer.stems(text)];
    if (stems.every((stem) => ask.weights.has(stem)) || (bridges.get(key)?.promise ?? 0) >= promise) return;
    const holders = new Set(candidates.filter(({ phrase }) => holdsPhrase(phrase, key)).map(({ source }) => source));
    bridges.set(key, { text, key, stems, sentence, promise, rarity: Math.min(1, 2 / Math.sqrt(holders.size + 1)) });
  }

  for (const sentence of from.sentences) {
    const names = findNames(sentence.text, ask.analyzer.language);
    const isInside = (span: Span) => names.some((name) => name.start <= span.start && name.end >= span.end);
    for (const name of [...names, ...topicsIn(sentence, from, pool).filter((topic) => !isInside(topic))]) {
      // The full name that opens a page about a named thing is that thing again.
      const isOwnName =
        from.aboutness > 0.5 && sentence === from.sentences[0] && name.start < 5 && from.passage.opening;
      // A lone capitalised word before a noun is mostly an adjective, as in "an American film".
      const isAdjective =
        /^\p{Lu}\p{Ll}+(an|ish|ese|ch|ic)$/u.test(name.text) &&
        /^[ -](?!and|in|on|is|was)\p{L}/u.test(sentence.text.slice(name.end));
      const promise = 1 - W.cue - W.sent + W.cue * cueNear(name, sentence, pool) + (W.sent * fit(sentence)) / bestFit;
      add(name.text, sentence, promise * (isOwnName || isAdjective ? 0.3 : 1));
    }
  }
  // A page that fits a description in the question gives its subject a name.
  if (from.sentences[0] && from.aboutness < 0.5) add(topicOf(from.source.title), from.sentences[0], 0.8);
  return [...bridges.values()].sort((a, b) => b.promise - a.promise);
}

/** How firmly a bridge leads to a passage: most when its source is about the name, less when it only mentions it. */
export function reach(bridge: Bridge, to: Candidate, { ask }: Pool): number {
  if (to.topic === bridge.key) return 1;
  if (!bridge.stems.some((stem) => to.stems.has(stem))) return 0;
  const topic = ask.analyzer.stems(to.topic);
  const shared = bridge.stems.filter((stem) => topic.includes(stem)).length;
  const likeness = (2 * shared) / (topic.length + bridge.stems.length);
  const introduces =
    to.passage.opening &&
    bridge.stems.length > 1 &&
    holdsPhrase(to.phrase.slice(0, bridge.key.length + 20), bridge.key);
  if (introduces || (shared > 1 && likeness >= 0.75)) return 0.9;
  return holdsPhrase(`${to.topic} ${to.phrase}`, bridge.key) ? W.shared * bridge.rarity * (1 + likeness / 2) : 0;
}
