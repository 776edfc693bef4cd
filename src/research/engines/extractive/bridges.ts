import { findNames, type Name } from '../../../text/names.ts';
import { holdsPhrase, phraseKey, type Span } from '../../../text/words.ts';
import { coverage, relatedStems } from './ask.ts';
import type { Candidate, Pool, Sentence } from './candidates.ts';
import { isAdjective } from './english.ts';
import { topicOf } from './fit.ts';
import { BRIDGE } from './weights.ts';

/** A name that a passage has and the question lacks. The next piece of the answer may lie behind it. */
export interface Bridge {
  text: string;
  key: string;
  stems: string[];
  sentence: Sentence;
  /** The question's word that the name stands for, such as "director". */
  cue?: string;
  /** How likely it is the thing that the question leaves unnamed, from 0 to 1. */
  promise: number;
  /** From 0, when most sources have it, to 1. */
  rarity: number;
}

/**
 * The question's words that could lead on from a passage, strongest nearest to the passage's subject:
 * in "When did Ada's mother die?", Ada's page leads on through "mother" and not through "die".
 */
function cuesFor(from: Candidate, { ask }: Pool): Map<string, number> {
  const subject = ask.terms.filter(({ stem }) => ask.named.has(stem) && from.framing.has(stem));
  const distance = (term: Span) =>
    Math.min(...subject.map(({ start, end }) => Math.max(start - term.end, term.start - end)));
  const plain = ask.terms.filter(({ stem }) => !ask.named.has(stem));
  if (from.aboutness < 0.5) return new Map(plain.map(({ stem }) => [stem, 0.8]));
  // In "the director of the film Brazil", "film" only says what Brazil is.
  const isLabel = (term: Span) => subject.some(({ start }) => start === term.end + 1);
  const nearestFirst = plain.filter((term) => !isLabel(term)).sort((a, b) => distance(a) - distance(b));
  return new Map(nearestFirst.map(({ stem }, at) => [stem, Math.max(0.3, 0.7 ** at)]));
}

/** The cue that stands closest to a name, as "directed by" does for "the director of". */
function cueNear(
  name: Span,
  sentence: Sentence,
  names: Span[],
  cues: Map<string, number>,
): { cue?: string; strength: number } {
  // In "the son of A and B", A does not put B far from "son".
  const plain = sentence.terms.filter((term) => !names.some(({ start, end }) => term.start > start && term.end <= end));
  const before = plain.filter((term) => term.end <= name.start).reverse();
  const after = plain.filter((term) => term.start >= name.end);
  const near = [
    ...before.slice(0, 6).map(({ stem }, distance) => ({ stem, closeness: 0.75 ** distance })),
    ...after.slice(0, 4).map(({ stem }, distance) => ({ stem, closeness: 0.5 * 0.7 ** distance })),
  ];
  const options = near.flatMap(({ stem, closeness }) =>
    [stem, ...relatedStems(stem)].map((cue) => ({
      cue,
      strength: (cues.get(cue) ?? 0) * closeness * (cue === stem ? 1 : 0.9),
    })),
  );
  return options.reduce<{ cue?: string; strength: number }>((best, it) => (it.strength > best.strength ? it : best), {
    strength: 0,
  });
}

const known = new WeakMap<Pool, Map<Candidate, Bridge[]>>();

/** The bridges out of a passage, most promising first. */
export function bridgesFrom(from: Candidate, pool: Pool): Bridge[] {
  const ofPool = known.get(pool) ?? new Map<Candidate, Bridge[]>();
  const bridges = ofPool.get(from) ?? findBridges(from, pool);
  known.set(pool, ofPool.set(from, bridges));
  return bridges;
}

function findBridges(from: Candidate, pool: Pool): Bridge[] {
  const { ask, weights, candidates } = pool;
  const bridges = new Map<string, Bridge>();
  const cues = cuesFor(from, pool);
  const isNamed = from.aboutness > 0.5;
  const fit = (sentence: Sentence) => coverage(weights, sentence.matches, isNamed ? from.framing : undefined);
  const bestFit = Math.max(1e-9, ...from.sentences.map(fit));
  // The titles of other sources find the names that no capital marks.
  const topics = candidates
    .filter(({ topic }) => topic !== from.topic && holdsPhrase(from.phrase, topic))
    .map(({ source }) => topicOf(source.title));

  function add(text: string, sentence: Sentence, promise: number, cue?: string): void {
    const [key, stems] = [phraseKey(text), ask.analyzer.stems(text)];
    if (stems.every((stem) => ask.weights.has(stem)) || (bridges.get(key)?.promise ?? 0) >= promise) return;
    const holders = new Set(candidates.filter(({ phrase }) => holdsPhrase(phrase, key)).map(({ source }) => source));
    bridges.set(key, {
      text,
      key,
      stems,
      sentence,
      cue,
      promise,
      rarity: Math.min(1, 2 / Math.sqrt(holders.size + 1)),
    });
  }

  for (const sentence of from.sentences) {
    const names = findNames(sentence.text, ask.analyzer.language);
    const titled = topics
      .map(
        (text): Name => ({ text, start: sentence.text.indexOf(text), end: sentence.text.indexOf(text) + text.length }),
      )
      .filter(
        ({ text, start, end }) =>
          start >= 0 && (text.includes(' ') || !names.some((name) => name.start <= start && name.end >= end)),
      );
    for (const name of [...names, ...titled]) {
      // The full name that opens a page about a named thing is that thing again.
      const isOwnName = isNamed && from.passage.opening && sentence === from.sentences[0] && name.start < 5;
      const isWeak = isOwnName || isAdjective(name.text, sentence.text.slice(name.end));
      const { cue, strength } = cueNear(name, sentence, names, cues);
      const promise =
        1 - BRIDGE.cue - BRIDGE.sentence + BRIDGE.cue * strength + (BRIDGE.sentence * fit(sentence)) / bestFit;
      add(
        name.text,
        sentence,
        promise * (isWeak ? BRIDGE.unlikely : name.text.includes(' ') ? 1 : BRIDGE.oneWord),
        cue,
      );
    }
  }
  // A page that fits a description in the question gives its subject a name.
  if (from.sentences[0] && !isNamed) add(topicOf(from.source.title), from.sentences[0], BRIDGE.ownTitle);
  return [...bridges.values()].sort((a, b) => b.promise - a.promise);
}

/** How firmly a bridge leads to a passage: most when its source is about the name, less when it only mentions it. */
export function reach(bridge: Bridge, to: Candidate): number {
  if (to.topic === bridge.key) return 1;
  if (!bridge.stems.some((stem) => to.stems.has(stem))) return 0;
  const shared = bridge.stems.filter((stem) => to.topicStems.includes(stem)).length;
  const likeness = (2 * shared) / (to.topicStems.length + bridge.stems.length);
  const opening = to.passage.opening && bridge.stems.length > 1 ? to.phrase.slice(0, bridge.key.length + 20) : '';
  if (holdsPhrase(opening, bridge.key) || (shared > 1 && likeness >= 0.75)) return BRIDGE.nearTitle;
  const isMentioned = holdsPhrase(to.phrase, bridge.key) || holdsPhrase(to.topic, bridge.key);
  return isMentioned ? BRIDGE.mention * bridge.rarity * (1 + likeness / 2) : 0;
}
