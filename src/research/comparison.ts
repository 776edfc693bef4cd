import { holdsPhrase, phraseKey, squeeze } from '../text/words.ts';
import { readCell } from './datasets/cells/cells.ts';
import { isTitleOf } from './datasets/rows/names.ts';
import type { Column, Reading } from './datasets/table.ts';
import type { Desk } from './engine.ts';
import { copyEvidence } from './evidence.ts';
import { belongsTo } from './own-sites.ts';
import type { Section, Statement } from './report/draft.ts';
import type { Claim } from './results.ts';
import { type ResearchState, type SourceRecord, sourcesById } from './state.ts';

const LONGEST_CELL = 160;
const SURE_ENOUGH = 0.5;

interface Point {
  question: string;
  subject: string;
  criterion: string;
}

const columnFor = (criterion: string): Column => ({
  name: criterion,
  description: criterion,
  type: 'string',
  ...{ isArray: false, isPrimary: false, required: false, format: null },
});

/** The value that a table, a label or a sentence gives for one point. The thing's own site is asked first. */
async function bestReading({ subject, criterion }: Point, { state, ports }: Desk) {
  let best: { reading: Reading; source: SourceRecord; score: number } | undefined;
  for (const source of state.sources) {
    const { document } = await ports.snapshots.load(source.snapshotId);
    const isOwnSite = belongsTo(subject, source.url, document.siteName);
    // A vendor's page about a rival gives the rival's figures too.
    const namesRival = state.questions.some(
      (it) => it.subject !== subject && holdsPhrase(phraseKey(source.title), phraseKey(it.subject ?? '')),
    );
    const ownsDocument = isTitleOf(source.title, subject) || (isOwnSite && !namesRival);
    const [reading] = readCell(document, { names: [subject], ownsDocument }, columnFor(criterion), state.language);
    if (!reading || reading.score < SURE_ENOUGH) continue;
    const score = reading.score + Number(isOwnSite);
    if (score > (best?.score ?? 0)) best = { reading, source, score };
  }
  return best;
}

/** The claim that already holds this place in its source, or a new one whose statement is the quote itself. */
async function claimFor(state: ResearchState, point: Point, { start, end }: Reading, sourceId: string, desk: Desk) {
  const holds = (claim: Claim) =>
    claim.evidence.some((it) => it.sourceId === sourceId && it.start <= start && it.end >= end);
  const known = state.claims.find(holds);
  const evidence = await copyEvidence({ sourceId, start, end }, sourcesById(state), desk.ports.snapshots);
  if (known || !evidence) return known;
  const place = `${sourceId}:${start}-${end}`;
  state.claimIds[place] ??= `c${Object.keys(state.claimIds).length + 1}`;
  const claim: Claim = {
    id: state.claimIds[place],
    text: squeeze(evidence.quote),
    question: point.question,
    ...{ verdict: 'supported', method: 'quote', confidence: 'medium', importance: 'key' },
    ...{ evidence: [evidence], dependsOn: [], disputedBy: [] },
  };
  state.claims.unshift(claim);
  return claim;
}

async function cellFor(state: ResearchState, point: Point, desk: Desk): Promise<Statement | undefined> {
  const best = await bestReading(point, desk);
  const valued = best && (await claimFor(state, point, best.reading, best.source.id, desk));
  if (valued) {
    // The quote is shown under the point that it answers, whichever question first led to it.
    valued.question = point.question;
    const { raw, plan } = best.reading;
    return { text: plan && !raw.includes(plan) ? `${raw} (${plan})` : raw, claimIds: [valued.id] };
  }
  const claim = state.claims.find(({ question }) => question === point.question);
  if (!claim) return undefined;
  const letters = [...claim.text];
  const text =
    letters.length > LONGEST_CELL ? `${letters.slice(0, LONGEST_CELL).join('').replace(/ \S*$/, '')} …` : claim.text;
  return { text: claim.method === 'quote' ? `“${text}”` : text, claimIds: [claim.id] };
}

/**
 * For a prompt that compares things on some criteria, the table that opens its report. A cell is a value where a source
 * states one, and otherwise the best finding. The quotes behind the values join the session's claims.
 */
export async function comparisonTable(state: ResearchState, desk: Desk): Promise<Section[]> {
  const points = state.questions.flatMap(({ text, subject, criterion }) =>
    subject && criterion ? { question: text, subject, criterion } : [],
  );
  const criteria = [...new Set(points.map((point) => point.criterion))];
  const rows = [];
  for (const label of new Set(points.map((point) => point.subject))) {
    const cells: (Statement | undefined)[] = [];
    for (const criterion of criteria) {
      const point = points.find((it) => it.subject === label && it.criterion === criterion);
      cells.push(point && (await cellFor(state, point, desk)));
    }
    rows.push({ label, cells });
  }
  if (!rows.some(({ cells }) => cells.some(Boolean))) return [];
  return [{ heading: 'Comparison', entries: [{ kind: 'table', columns: ['', ...criteria], rows }] }];
}
