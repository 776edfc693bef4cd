import type { Depth } from '../../depth.ts';
import type { Engine } from '../../engine.ts';
import type { Finding, Passage, Pointer } from '../../state.ts';
import { analyse } from './ask.ts';
import { gatherPool, type Pool } from './candidates.ts';
import type { Choice } from './choice.ts';
import { outrightAnswers } from './pointed.ts';
import { furtherQuote, quotesFrom } from './quotes.ts';
import { pointerTo, rivalsOf } from './rivals.ts';
import { select } from './select.ts';
import { support } from './support.ts';
import { POINTED, SURVEY } from './weights.ts';

const WELL_SUPPORTED = 1.3;
const KEY_SURVEY_FINDINGS = 4;
const POOL_PER_FINDING = 12;

/** A pointed question needs a short chain of passages. A broad one takes as many as the budget allows. */
export const mostChoices = ({ ask }: Pool, depth: Depth, questions: number): number =>
  Math.max(
    ask.kind === 'survey' ? 3 : 5,
    Math.round(depth.findingsPerQuestion / (ask.kind === 'survey' ? Math.sqrt(questions) : 2)),
  );

const overlaps = (a: Pointer, b: Pointer) => a.sourceId === b.sourceId && a.start < b.end && b.start < a.end;

function findingsFrom(pool: Pool, chosen: Choice[]): Finding[] {
  const share = support(pool, chosen);
  if (share < 1) return [];
  const isKey = (choice: Choice, at: number) =>
    pool.ask.kind === 'survey'
      ? at < KEY_SURVEY_FINDINGS && choice.gain >= SURVEY.key * (chosen[0]?.gain ?? 0)
      : (at === 1 && (choice.via !== undefined || choice.candidate.aboutness > 0.5)) ||
        choice.gain >= POINTED.key * (chosen[0]?.gain ?? 0) ||
        (choice.via !== undefined &&
          choice.via.bridge === choice.via.from.bridges[0] &&
          choice.via.from.candidate.aboutness > 0.5);
  const key = chosen.filter(isKey);
  const quotesOf = (choices: Choice[], importance: Finding['importance']) =>
    choices.flatMap((choice) => quotesFrom(choice, key, pool).map((span) => ({ choice, span, importance })));
  const isAnswered = key.some(({ candidate }) => outrightAnswers(candidate, pool).length > 0);
  const further = isAnswered ? undefined : furtherQuote(key, pool);
  const findings: Finding[] = [];

  for (const { choice, span, importance } of [
    ...quotesOf(key, 'key'),
    ...(further ? [{ ...further, importance: 'supporting' as const }] : []),
    ...quotesOf(
      chosen.filter((it) => !key.includes(it)),
      'supporting',
    ),
  ]) {
    const { candidate, via } = choice;
    const bridge = via && pointerTo(via.from.candidate, via.bridge.sentence);
    const rivals = rivalsOf(candidate, span, pool);
    const isSure = share >= WELL_SUPPORTED && importance === 'key';
    findings.push({
      questionId: pool.ask.question.id,
      quote: pointerTo(candidate, span),
      via: bridge && findings.find((earlier) => overlaps(earlier.quote, bridge))?.quote,
      importance,
      confidence: rivals.agreeing.length > 0 ? 'high' : isSure ? 'medium' : 'low',
      ...rivals,
    });
  }
  return findings;
}

export const judge: Engine['judge'] = async ({ state, depth }) => {
  const perQuestion: Finding[][] = [];
  const keep: Passage[] = [];
  const answers: Finding[] = [];
  for (const question of state.questions) {
    const pool = gatherPool(analyse(question, state.language), state);
    const chosen = select(pool, mostChoices(pool, depth, state.questions.length));
    const found = findingsFrom(pool, chosen);
    perQuestion.push(found);
    const outright = chosen.flatMap(({ candidate }) =>
      outrightAnswers(candidate, pool).map((it) => pointerTo(candidate, it)),
    );
    answers.push(...found.filter(({ quote }) => outright.some((it) => overlaps(it, quote))));
    const best = pool.candidates
      .toSorted((a, b) => pool.relevance(b) - pool.relevance(a))
      .slice(0, depth.findingsPerQuestion * POOL_PER_FINDING);
    const kept = new Set([...best, ...chosen.map((choice) => choice.candidate)]);
    keep.push(...pool.candidates.filter((candidate) => kept.has(candidate)).map((candidate) => candidate.passage));
  }

  // A passage is quoted once: under the question that it answers outright, or else the one that ranks it highest.
  const answersAnother = (finding: Finding) =>
    !answers.includes(finding) && answers.some(({ quote }) => overlaps(quote, finding.quote));
  const byRank = perQuestion
    .flatMap((findings) => findings.filter((it) => !answersAnother(it)).map((finding, rank) => ({ finding, rank })))
    .sort((a, b) => a.rank - b.rank);
  const findings: Finding[] = [];
  for (const { finding } of byRank) {
    const shown = findings.flatMap(({ quote, opposing, agreeing }) => [quote, ...opposing, ...agreeing]);
    if (!shown.some((pointer) => overlaps(pointer, finding.quote))) findings.push(finding);
  }
  return { findings, keep };
};
