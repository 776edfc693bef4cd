import { plural } from '../../text/markdown.ts';
import { assemble } from '../assembly.ts';
import type { Desk, Engine } from '../engine.ts';
import { findingsOf } from '../findings.ts';
import { createIntake } from '../intake.ts';
import { ownSiteLeads } from '../own-sites.ts';
import type { Claim } from '../results.ts';
import { type ResearchState, usesWeb } from '../state.ts';
import { verify } from '../verifier.ts';
import type { Work } from '../work.ts';
import { workingDocument } from './working.ts';

export function reportWork(state: ResearchState, engine: Engine, desk: Desk): Work {
  const { takeQuestions, ...intake } = createIntake(state, engine, desk);
  let rejectedBefore = state.rejections.length;
  let newClaims: Claim[] = [];

  return {
    ...intake,
    takeQuery(query) {
      const take = Math.ceil(desk.depth.pagesPerSearch / 2);
      state.agenda.push({ kind: 'search', questionId: 'q1', query, about: query, page: 1, take, isHinted: true });
    },
    async propose(isHeldUp) {
      const ownPages = usesWeb(state) ? await ownSiteLeads(state, desk) : [];
      const { questions, leads } = isHeldUp ? { questions: [], leads: [] } : await engine.plan(desk);
      await takeQuestions(questions);
      return { leads: [...ownPages, ...leads], depth: desk.depth };
    },
    async verify() {
      desk.ports.report({ phase: 'verifying', detail: plural(state.passages.length, 'passage') });
      rejectedBefore = state.rejections.length;
      newClaims = await verify(state, engine, desk);
    },
    outcome: (haul) => ({
      hasNews: newClaims.length > 0,
      detail: `${plural(newClaims.length, 'new claim')} in cycle ${state.cycle}`,
      findings: findingsOf(state),
      document: workingDocument(state, haul, newClaims, state.rejections.slice(rejectedBefore)),
    }),
    assemble: () => assemble(state, engine, desk),
  };
}
