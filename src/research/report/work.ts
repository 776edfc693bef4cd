import { plural } from '../../text/markdown.ts';
import { assemble } from '../assembly.ts';
import type { Engine, StepContext } from '../engine.ts';
import { findingsOf } from '../findings.ts';
import { takeGathered, takePrompt, takeSteering } from '../intake.ts';
import type { Claim } from '../results.ts';
import type { ResearchState } from '../state.ts';
import { verify } from '../verify.ts';
import type { Work } from '../work.ts';
import { workingDocument } from './working.ts';

export function reportWork(state: ResearchState, engine: Engine, step: StepContext): Work {
  let rejectedBefore = state.rejections.length;
  let newClaims: Claim[] = [];

  return {
    takePrompt: async (hasPlan) => takePrompt(hasPlan, step),
    takeSteering: (steering) => takeSteering(steering, step),
    takeGathered: (gathered) => takeGathered(gathered, step),
    takeQuery(query) {
      const take = Math.ceil(step.depth.pagesPerSearch / 2);
      state.agenda.push({
        kind: 'search',
        questionId: 'q1',
        query,
        about: query,
        page: 1,
        take,
        isHinted: true,
        ranksToo: true,
      });
    },
    async propose(isHeldUp) {
      const { questions, leads } = isHeldUp ? { questions: [], leads: [] } : await engine.plan(step);
      state.questions.push(...questions);
      return { leads, depth: step.depth };
    },
    async verify() {
      step.ports.report({
        phase: 'verifying',
        detail: `Ranking the passages of ${plural(state.sources.length, 'source')}`,
      });
      rejectedBefore = state.rejections.length;
      newClaims = await verify(engine, step);
    },
    outcome: (gathered) => ({
      hasNews: newClaims.length > 0,
      detail: `${plural(newClaims.length, 'new claim')} in cycle ${state.cycle}`,
      findings: findingsOf(state),
      document: workingDocument(state, gathered, newClaims, state.rejections.slice(rejectedBefore)),
    }),
    assemble: () => assemble(state, engine, step),
  };
}
