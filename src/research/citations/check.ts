import { setImmediate as nextTick } from 'node:timers/promises';
import type { Model } from '../../models/contract.ts';
import type { Reader } from '../../web/contract.ts';
import { secondOpinion } from '../checks/second-opinion.ts';
import type { AskModel } from '../model-calls.ts';
import { type Page, readPages } from './pages.ts';
import { type Ruling, ruleInCode, type SourceText } from './ruling.ts';
import type { Cited, Subject } from './subject.ts';

/** A source up to this long is shown to a model whole when code finds no quote in it, as with a translation. */
const SHORT_SOURCE = 1500;

export type Result = Ruling & { cited: Cited };

export interface UnreadLink {
  url: string;
  line?: number;
  reason: string;
  message: string;
  isDead: boolean;
}

export interface Findings {
  results: Result[];
  unread: UnreadLink[];
  warnings: string[];
}

export interface CheckPorts {
  reader: Reader;
  judge?: { model: Model; ask: AskModel };
  signal: AbortSignal;
}

/** A statement with what could be read of its sources, and why the rest could not. */
interface Item {
  result: Result;
  sources: SourceText[];
  gaps: string[];
}

/** Reads each linked page once, checks in code, then asks the judge about what code has not settled. */
export async function checkCitations(subject: Subject, { reader, judge, signal }: CheckPorts): Promise<Findings> {
  const pages = await readPages([...subject.links.keys()], reader, signal);
  const items: Item[] = [];
  for (const cited of subject.statements) {
    // A long draft must not hold up the server's other work.
    await nextTick(undefined, { signal });
    items.push(examine(cited, pages));
  }
  const warnings = judge ? await consult(items, judge) : [];
  const unread: UnreadLink[] = [];
  for (const [url, page] of pages) {
    if (page.ok) warnings.push(...page.warnings.map((warning) => `${url}: ${warning}`));
    else
      unread.push({
        url,
        line: subject.links.get(url),
        reason: page.reason,
        message: page.message,
        isDead: page.isDead,
      });
  }
  return { results: items.map(conclude), unread, warnings: [...subject.warnings, ...warnings] };
}

function examine(cited: Cited, pages: Map<string, Page>): Item {
  const sources: SourceText[] = cited.sourceText ? [{ text: cited.sourceText }] : [];
  const gaps = cited.unresolved.map((label) => `The draft gives no web address for [${label}].`);
  for (const url of cited.urls) {
    const page = pages.get(url);
    if (page?.ok) sources.push({ url, text: page.text });
    else if (page) gaps.push(`${url} could not be read: ${page.message}`);
  }
  if (sources.length === 0) {
    const result: Result = { cited, verdict: 'unchecked', faults: [], evidence: [], notes: [] };
    return { result, sources, gaps: gaps.length > 0 ? gaps : ['It cites no source.'] };
  }
  const ruling = ruleInCode(cited.text, sources);
  // A conclusion may deny or doubt what no single quote does.
  const faults = ruling.faults.filter(({ kind }) => !cited.isInference || (kind !== 'negation' && kind !== 'hedge'));
  return { result: { ...ruling, faults, cited }, sources, gaps };
}

/** A statement with a fault is not put to the model, so no model can pass it. Gives what was left out. */
async function consult(items: Item[], { model, ask }: NonNullable<CheckPorts['judge']>): Promise<string[]> {
  const cases = items.flatMap(({ result, sources }) => {
    if (result.method !== 'code' || result.faults.length > 0) return [];
    const whole = sources
      .filter(({ text }) => text.length <= SHORT_SOURCE)
      .map(({ url, text }) => ({ url, quote: text }));
    const evidence = result.evidence.length > 0 ? result.evidence : whole;
    const { text: statement, isInference } = result.cited;
    return evidence.length > 0
      ? { result, evidence, statement, isInference, quotes: evidence.map(({ quote }) => quote) }
      : [];
  });
  const { verdicts, failure = `${model.id} gave no verdict.` } = await secondOpinion(cases, {
    ask,
    model,
    phase: 'verifying',
  });
  for (const asked of cases) {
    const verdict = verdicts.get(asked);
    if (verdict) Object.assign(asked.result, { verdict, method: 'model', evidence: asked.evidence });
    else asked.result.notes.push(`No model checked it. ${failure}`);
  }
  const leftOut = cases.length - verdicts.size;
  return leftOut > 0
    ? [`${leftOut} of the ${cases.length} statements for the model were checked in code alone. ${failure}`]
    : [];
}

function conclude({ result, gaps }: Item): Result {
  const { verdict, method, faults, cited } = result;
  const needsJudgement = cited.isInference && method === 'code' && verdict !== 'supported' && faults.length === 0;
  const notes = [...gaps, ...result.notes, ...(needsJudgement ? ['Only a model can judge an inference.'] : [])];
  // What the other sources lack may be in the one that was not read.
  const isOpen = needsJudgement || (gaps.length > 0 && verdict !== 'supported' && verdict !== 'contradicted');
  return isOpen ? { ...result, verdict: 'unchecked', method: undefined, notes } : { ...result, notes };
}
