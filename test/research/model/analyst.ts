import { afterAll, beforeAll, beforeEach } from 'vitest';
import { JUDGE_RULES } from '../../../src/research/checks/judge-prompt.ts';
import { CELL_RULES } from '../../../src/research/engines/model/prompts/cells.ts';
import { EXTRACT_RULES } from '../../../src/research/engines/model/prompts/extract.ts';
import { PLAN_RULES } from '../../../src/research/engines/model/prompts/plan.ts';
import { SECTION_RULES, SUMMARY_RULES } from '../../../src/research/engines/model/prompts/write.ts';
import { startProvider } from '../../support/provider.ts';
import { useLab } from '../lab.ts';

const ROLES = new Map([
  [PLAN_RULES, 'plan'],
  [EXTRACT_RULES, 'extract'],
  [CELL_RULES, 'cells'],
  [JUDGE_RULES, 'judge'],
  [SECTION_RULES, 'section'],
  [SUMMARY_RULES, 'summary'],
]);

export const sentencesIn = (prompt) =>
  [...prompt.matchAll(/^\[(\d+)\] (.*)$/gm)].map(([, number, text]) => ({ number: Number(number), text }));
export const claimsIn = (prompt) =>
  [...prompt.matchAll(/^(c\d+): (.*?) \(.*$/gm)].map(([, id, text]) => ({ id, text }));
const retell = ({ prompt }) => ({
  heading: 'Answer',
  paragraphs: [
    claimsIn(prompt)
      .slice(0, 4)
      .map(({ id, text }) => ({ text, claims: [id] })),
  ],
});

/** A model that is eager and uncritical: every sentence is a fact, and every statement is supported. */
export const EAGER = {
  plan: () => ({ queries: [] }),
  extract: ({ prompt }) => ({
    facts: sentencesIn(prompt).map(({ number, text }) => ({ claim: text, sentences: [number] })),
  }),
  judge: ({ prompt }) => ({
    verdicts: [...prompt.matchAll(/^Item (\d+)$/gm)].map(([, item]) => ({ item, verdict: 'supported' })),
  }),
  cells: () => ({ cells: [] }),
  section: retell,
  summary: retell,
};

/** A lab whose product has a model. `lab.script` replaces what it says in some roles, and `lab.intercept` the whole reply. */
export function useModelLab(provider = 'openai', more = {}) {
  const settings = { ...more };
  function reply(call) {
    call.role = ROLES.get(call.system);
    const text = JSON.stringify({ ...EAGER, ...lab.script }[call.role](call));
    return lab.intercept?.(call, text) ?? text;
  }
  beforeAll(async () => {
    lab.provider = await startProvider({ reply, providers: [provider] });
    Object.assign(settings, lab.provider.env);
  });
  const lab = useLab(settings);
  lab.asked = (role) => lab.provider.requests.filter((request) => request.role === role);
  lab.pack = async ({ session_id }) => lab.product.call('get_evidence_pack', { session_id, allow_partial: true });
  beforeEach(() => {
    Object.assign(lab, { script: {}, intercept: undefined });
    lab.provider.requests.length = 0;
  });
  afterAll(() => lab.provider.close());
  return lab;
}
