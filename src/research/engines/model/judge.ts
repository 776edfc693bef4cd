import PQueue from 'p-queue';
import { phraseKey } from '../../../text/words.ts';
import type { Engine } from '../../engine.ts';
import type { Finding, Pointer } from '../../state.ts';
import { type Question, sourcesById, voiceOf } from '../../state.ts';
import { analyse } from '../extractive/ask.ts';
import { type Candidate, gatherPool } from '../extractive/candidates.ts';
import { extractiveEngine } from '../extractive/engine.ts';
import { select } from '../extractive/select.ts';
import { support } from '../extractive/support.ts';
import { type Fact, readPassages } from './read.ts';
import { vet } from './statements.ts';
import type { Workshop } from './workshop.ts';

const QUESTIONS_AT_ONCE = 4;
/** Below the extractive engine's bar, as a model sees relevance that words miss. Far below it, a model only invents relevance. */
const LEAST_SUPPORT = 0.7;
const KEY_FINDINGS = 4;
const EARLIER_CLAIMS_SHOWN = 6;

const placeOf = (question: Question, { passage }: Candidate): string =>
  `${question.id} ${passage.sourceId} ${passage.start}`;
const isSamePlace = (a: Pointer, b: Pointer): boolean =>
  a.sourceId === b.sourceId && a.start === b.start && a.end === b.end;

/** The best passages that the model has not read for this question. The words of its queries count as its context. */
function unread(question: Question, { state, depth, notebook }: Workshop): Candidate[] {
  const queries = state.searches.filter(({ questionId }) => questionId === question.id).map(({ query }) => query);
  const pool = gatherPool(analyse({ ...question, context: queries.slice(-3).join(' ') }, state.language), state);
  const chosen = select(pool, depth.findingsPerQuestion).map((choice) => choice.candidate);
  const seen = new Set(notebook.passagesRead);
  return [...new Set([...chosen, ...pool.candidates.toSorted((a, b) => pool.relevance(b) - pool.relevance(a))])]
    .filter((candidate) => !seen.has(placeOf(question, candidate)))
    .slice(0, Math.ceil((2 * depth.findingsPerQuestion) / Math.sqrt(state.questions.length)));
}

function isOnSubject({ state, notebook }: Workshop): boolean {
  if (notebook.findings.length > 0) return true;
  const own = state.questions.filter((question) => question.context !== state.brief.prompt);
  const pools = own.map((question) => gatherPool(analyse(question, state.language), state));
  return pools.some((pool) => support(pool, select(pool, 5)) >= LEAST_SUPPORT);
}

/** Reads and checks for one question. Gives its findings, earlier ones included, and whether the model fell short. */
async function study(
  question: Question,
  hasQuotes: boolean,
  workshop: Workshop,
): Promise<{ findings: Finding[]; fellShort: boolean }> {
  const { state, notebook, keep } = workshop;
  const sources = sourcesById(state);
  const voice = ({ sourceId }: Pointer) => {
    const source = sources.get(sourceId);
    return source && `${source.party === 'user'} ${voiceOf(source)}`;
  };
  const findings = notebook.findings.filter(({ questionId }) => questionId === question.id);
  const { facts, read, failure } = await readPassages(question, unread(question, workshop), workshop);
  notebook.passagesRead.push(...read.map((candidate) => placeOf(question, candidate)));
  if (failure) workshop.fellBack('reading', failure);

  const settled = findings.slice(0, EARLIER_CLAIMS_SHOWN).map(({ statement, quote }): Fact => {
    const text = statement?.text ?? '';
    return { statement: text, quote, quotes: [text], setting: sources.get(quote.sourceId)?.publishedAt ?? 'undated' };
  });
  const { passed, conflicts } = await vet(facts, workshop, { phase: 'verifying', keep, settled });

  for (const [{ statement: text, quote }, method] of passed) {
    const twin = findings.find((finding) => phraseKey(finding.statement?.text ?? '') === phraseKey(text));
    if (!twin) {
      const importance = findings.length < KEY_FINDINGS ? 'key' : 'supporting';
      findings.push({
        questionId: question.id,
        statement: { text, method },
        quote,
        importance,
        confidence: 'medium',
        agreeing: [],
        opposing: [],
      });
    } else if ([twin.quote, ...twin.agreeing].every((pointer) => voice(pointer) !== voice(quote))) {
      twin.agreeing.push(quote);
      twin.confidence = 'high';
    }
  }
  for (const [one, other] of conflicts) {
    const [ours, theirs] = [one, other].map((fact) => findings.find(({ quote }) => isSamePlace(quote, fact.quote)));
    const isNew = ours && theirs && !ours.opposing.some((pointer) => isSamePlace(pointer, theirs.quote));
    if (isNew && voice(ours.quote) !== voice(theirs.quote)) ours.opposing.push(theirs.quote);
  }
  // A weak model finds nothing, or nothing that passes its checks, where the answer stands in plain words.
  const isEmptyHanded = read.length > 0 && findings.length === 0 && (facts.length > 0 || hasQuotes);
  if (isEmptyHanded) workshop.fellBack('reading', 'The model took nothing from the passages that passed its checks.');
  return { findings, fellShort: failure !== undefined || isEmptyHanded };
}

/** A claim has one question. One that answers several goes to the question that ranks it highest, or else has fewest. */
function sharedOut(findings: Finding[]): Finding[] {
  const peers = ({ questionId }: Finding) => findings.filter((other) => other.questionId === questionId);
  const ranked = findings.toSorted(
    (a, b) => peers(a).indexOf(a) - peers(b).indexOf(b) || peers(a).length - peers(b).length,
  );
  const isTwin = (a: Finding, b: Finding) => isSamePlace(a.quote, b.quote) && a.statement?.text === b.statement?.text;
  return findings.filter((finding) => ranked.find((other) => isTwin(other, finding)) === finding);
}

export async function judge(workshop: Workshop): ReturnType<Engine['judge']> {
  const { state, notebook } = workshop;
  const byRule = await extractiveEngine.judge(workshop);
  if (!isOnSubject(workshop)) return { findings: [], keep: byRule.keep };

  const hasQuotes = ({ id }: Question) => byRule.findings.some(({ questionId }) => questionId === id);
  const queue = new PQueue({ concurrency: QUESTIONS_AT_ONCE });
  const studies = await Promise.all(
    state.questions.map((question) =>
      queue.add(async () => ({ question, ...(await study(question, hasQuotes(question), workshop)) })),
    ),
  );
  notebook.findings = studies.flatMap(({ findings }) => findings);
  notebook.unreadQuestions = [
    ...new Set([
      ...notebook.unreadQuestions,
      ...studies.flatMap(({ question, fellShort }) => (fellShort ? question.id : [])),
    ]),
  ];

  const overlaps = (a: Pointer, b: Pointer) => a.sourceId === b.sourceId && a.start < b.end && b.start < a.end;
  const quoted = byRule.findings.filter(
    ({ questionId, quote }) =>
      notebook.unreadQuestions.includes(questionId) &&
      !notebook.findings.some((finding) => overlaps(finding.quote, quote)),
  );
  return { findings: [...sharedOut(notebook.findings), ...quoted], keep: byRule.keep };
}
