import { squeeze } from '../text/words.ts';
import type { Desk, Engine, Finding, Pointer } from './engine.ts';
import { copyEvidence } from './evidence.ts';
import type { Claim } from './results.ts';
import { type ResearchState, sourcesById } from './state.ts';

const placeOf = ({ sourceId, start, end }: Pointer): string => `${sourceId}:${start}-${end}`;

/** Has the engine weigh the passages, and turns what it points at into claims. Gives the claims that are new. */
export async function verify(state: ResearchState, engine: Engine, desk: Desk): Promise<Claim[]> {
  const { findings, keep } = await engine.judge(desk);
  const sources = sourcesById(state);
  const earlierIds = new Set(Object.values(state.claimIds));
  const claims = new Map<string, Claim>();
  let issued = earlierIds.size;

  async function claimAt(pointer: Pointer, finding: Finding): Promise<Claim | undefined> {
    const place = placeOf(pointer);
    const evidence = await copyEvidence(pointer, sources, desk.ports.snapshots);
    const question = state.questions.find(({ id }) => id === finding.questionId);
    if (!evidence || !question) return undefined;
    state.claimIds[place] ??= `c${++issued}`;
    const claim = claims.get(place) ?? {
      id: state.claimIds[place],
      text: squeeze(evidence.quote),
      question: question.text,
      verdict: 'supported',
      method: 'quote',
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
    if (claims.has(placeOf(finding.quote))) continue;
    const claim = await claimAt(finding.quote, finding);
    if (!claim) continue;
    const premise = finding.via && claims.get(placeOf(finding.via));
    if (premise) claim.dependsOn.push(premise.id);
    for (const pointer of finding.agreeing) {
      const evidence = await copyEvidence(pointer, sources, desk.ports.snapshots);
      if (evidence) claim.evidence.push(evidence);
    }
    for (const pointer of finding.opposing) {
      const rival = await claimAt(pointer, finding);
      rival?.disputedBy.push(claim.id);
      if (rival) claim.disputedBy.push(rival.id);
    }
  }

  state.passages = keep;
  state.claims = [...claims.values()];
  return state.claims.filter((claim) => !earlierIds.has(claim.id));
}
