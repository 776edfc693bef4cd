import type { Span } from '../../../text/words.ts';
import { coverage, type Matches, merge } from './ask.ts';
import { type Candidate, makesPoint, type Pool, type Sentence } from './candidates.ts';
import { type Choice, usedUpBy } from './choice.ts';
import { ANSWER_SIGNS, GIVES_ADVICE, LEANS_BACK } from './english.ts';
import { wantsAdvice } from './fit.ts';
import { QUOTE } from './weights.ts';

/** A survey's quote grows to about this many characters, so that it makes a whole point. */
const FULL_QUOTE = 260;
const LONGEST_QUOTE = 800;

/** In answer to a broad question, a sentence should make a point: open its section, or advise. */
function pointOf(sentence: Sentence, { passage, sentences }: Candidate): number {
  if (!makesPoint(sentence)) return -QUOTE.noPoint;
  const advice = GIVES_ADVICE.test(sentence.text) ? QUOTE.advice : 0;
  if (sentence.matches.size === 0) return advice;
  const opens = passage.introduces && passage.introduces !== 'lead' && sentence === sentences.find(makesPoint);
  return advice + QUOTE.onSubject + (opens ? QUOTE.opener : 0);
}

function scoreOf(sentence: Sentence, { candidate, via }: Choice, pool: Pool, covered: Matches): number {
  const { ask, weights } = pool;
  const hasAnswerSign = ANSWER_SIGNS[ask.kind]?.test(sentence.text);
  const isDefinition = ask.kind !== 'survey' && candidate.passage.opening && sentence === candidate.sentences[0];
  const score =
    coverage(weights, sentence.matches, covered) +
    QUOTE.knownTerms * coverage(weights, sentence.matches, candidate.framing) +
    (ask.kind === 'survey' && !ask.question.criterion ? pointOf(sentence, candidate) : 0) +
    (hasAnswerSign ? QUOTE.answerSign : 0) +
    (isDefinition ? (via ? QUOTE.definitionBeyondBridge : QUOTE.definition) : 0.01);
  return sentence.form === 'statement' ? score : Math.min(score, score / 5);
}

/** Widens a sentence until it can be understood alone. */
function widen(sentence: Sentence, { candidate }: Choice, isSurvey: boolean): Span {
  const { sentences, passage } = candidate;
  const at = sentences.indexOf(sentence);
  const previous = sentences[at - 1];
  // On a page about one named thing, "he" or "it" is that thing, and the quote is shown with the page's title.
  const opensBlock = ({ start }: Span) => passage.text[start - 1] === '\n';
  const needsPrevious =
    previous &&
    !opensBlock(sentence) &&
    LEANS_BACK.test(sentence.text) &&
    (isSurvey || !/^(he|she|his|her)\b/i.test(sentence.text));
  const span = { start: needsPrevious ? previous.start : sentence.start, end: sentence.end };
  if (passage.columns || sentence.form === 'code') return span;

  let introduces = false;
  for (const next of sentences.slice(at + 1)) {
    // An example comes whole, with the sentence before it, and ends the quote.
    if (next.form === 'code') return next.end - span.start > LONGEST_QUOTE ? span : { ...span, end: next.end };
    introduces ||= /[:：]$/.test(passage.text.slice(span.start, span.end));
    const isShort = span.end - span.start < (isSurvey ? FULL_QUOTE : 25);
    if (!(introduces || (isShort && !opensBlock(next))) || next.end - span.start > LONGEST_QUOTE) break;
    span.end = next.end;
    if (introduces && /[.!?。]$/.test(next.text) && span.end - span.start > FULL_QUOTE) break;
  }
  // A lead-in to something that is not quoted is left off.
  const last = sentences.findLast(({ end, text }) => end <= span.end && !/[:：]$/.test(text));
  return last && last.end >= sentence.end ? { ...span, end: last.end } : span;
}

function joinNeighbours(spans: Span[], text: string): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && (span.start <= last.end || text.slice(last.end, span.start) === ' '))
      last.end = Math.max(last.end, span.end);
    else joined.push({ ...span });
  }
  return joined;
}

/** The parts of a chosen passage to quote: what leads on to later choices, and what bears on the question. */
export function quotesFrom(choice: Choice, all: Choice[], pool: Pool): Span[] {
  const { candidate, via } = choice;
  const isSurvey = pool.ask.kind === 'survey';
  const picked = new Set(all.flatMap((other) => (other.via?.from === choice ? other.via.bridge.sentence : [])));
  const leadsOn = picked.size > 0;
  const known = [candidate.framing, ...(via ? [usedUpBy(via.from, via.bridge)] : [])];

  for (let round = 0; round < (isSurvey || !all.includes(choice) ? 1 : 2); round += 1) {
    const covered = merge(...known, ...[...picked].map((sentence) => sentence.matches));
    const [best] = candidate.sentences
      .filter((sentence) => !picked.has(sentence))
      .map((sentence) => ({ sentence, score: scoreOf(sentence, choice, pool, covered) }))
      .sort((a, b) => b.score - a.score);
    if (
      best &&
      (picked.size === 0 || best.score >= (picked.size > 0 && leadsOn ? QUOTE.furtherOnTheWay : QUOTE.further))
    )
      picked.add(best.sentence);
  }
  // An introduction says what a thing is, and often what to beware of.
  const advice = candidate.sentences.find((sentence) => makesPoint(sentence) && GIVES_ADVICE.test(sentence.text));
  if (advice && isSurvey && candidate.passage.introduces && wantsAdvice(pool.ask.question)) picked.add(advice);
  return joinNeighbours(
    [...picked].map((sentence) => widen(sentence, choice, isSurvey && !pool.ask.question.criterion)),
    candidate.passage.text,
  );
}

/**
 * The best sentence of the key passages that is not quoted yet, while their quotes are brief. An answer often has none
 * of the question's words, and is likelier to stand beside those quotes than in a further source.
 */
export function furtherQuote(key: Choice[], pool: Pool): { choice: Choice; span: Span } | undefined {
  const quoted = key.map((choice) => ({ choice, spans: quotesFrom(choice, key, pool) }));
  const length = quoted.flatMap(({ spans }) => spans).reduce((sum, { start, end }) => sum + end - start, 0);
  if (pool.ask.kind === 'survey' || length > QUOTE.brief) return undefined;
  const options = quoted.flatMap(({ choice, spans }) => {
    const { candidate, via } = choice;
    const known = merge(candidate.framing, via ? usedUpBy(via.from, via.bridge) : new Map());
    return candidate.sentences
      .filter(({ form }) => form === 'statement')
      .map((sentence) => ({
        choice,
        span: widen(sentence, choice, false),
        score: scoreOf(sentence, choice, pool, known),
      }))
      .filter(
        ({ span, score }) =>
          score > QUOTE.leastMore && !spans.some(({ start, end }) => span.start < end && start < span.end),
      );
  });
  return options.sort((a, b) => b.score - a.score)[0];
}
