import { squeeze } from '../text/words.ts';
import type { Desk, Engine } from './engine.ts';
import { copyEvidence } from './evidence.ts';
import type { Claim } from './results.ts';
import { type Finding, type Pointer, type ResearchState, sourcesById } from './state.ts';

const placeOf = ({ sourceId, start, end }: Pointer): string => `${sourceId}:${start}-${end}`;

/** One quote can carry several statements. */
const keyOf = ({ quote, statement }: Finding): string =>
  statement ? `${placeOf(quote)} ${statement.text}` : placeOf(quote);

/** Has the engine weigh the passages, and turns what it points at into claims. Gives the claims that are new. */
export async function verify(state: ResearchState, engine: Engine, desk: Desk): Promise<Claim[]> {
  const { findings, keep } = await engine.judge(desk);
  const sources = sourcesById(state);
  const earlierIds = new Set(Object.values(state.claimIds));
  const claims = new Map<string, Claim>();
  let issued = earlierIds.size;

  async function claimAt(finding: Finding): Promise<Claim | undefined> {
    const { quote: pointer, statement } = finding;
    const place = keyOf(finding);
    const evidence = await copyEvidence(pointer, sources, desk.ports.snapshots);
    const question = state.questions.find(({ id }) => id === finding.questionId);
    if (!evidence || !question) return undefined;
    state.claimIds[place] ??= `c${++issued}`;
    const claim = claims.get(place) ?? {
      id: state.claimIds[place],
      text: statement?.text ?? squeeze(evidence.quote),
      question: question.text,
      verdict: 'supported',
      method: statement?.method ?? 'quote',
      confidence: finding.confidence,
      importance: finding.importance,
      evidence: [evidence],
      dependsOn: [],
      disputedBy: [],
    };
    claims.set(place, claim);
    return claim;
  }

  for (const finding of findings) {
    const claim = await claimAt(finding);
    if (!claim) continue;
    const premise = finding.via && claims.get(placeOf(finding.via));
    if (premise) claim.dependsOn.push(premise.id);
    for (const pointer of finding.agreeing) {
      const evidence = await copyEvidence(pointer, sources, desk.ports.snapshots);
      if (evidence) claim.evidence.push(evidence);
    }
    for (const pointer of finding.opposing) {
      const stated = findings.find(({ quote }) => placeOf(quote) === placeOf(pointer));
      const rival = await claimAt(stated ?? { ...finding, quote: pointer, statement: undefined });
      if (!rival || claim.disputedBy.includes(rival.id)) continue;
      rival.disputedBy.push(claim.id);
      claim.disputedBy.push(rival.id);
    }
  }

  state.passages = keep;
  state.claims = [...claims.values()];
  return state.claims.filter((claim) => !earlierIds.has(claim.id));
}
