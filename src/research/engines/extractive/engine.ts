import type { Engine } from '../../engine.ts';
import { extract } from './extract.ts';
import { judge } from './judge.ts';
import { plan } from './leads.ts';
import { splitQuestions } from './questions.ts';
import { write } from './write.ts';

/** Research with no language model: it finds and arranges quotes, and writes no statement of its own. */
export const extractiveEngine: Engine = {
  name: 'extractive',
  holdBack: () => 0,
  async outline(text, { state }) {
    const isGuidance = state.questions.length > 0;
    return splitQuestions(text).map((question) =>
      isGuidance ? { ...question, context: state.brief.prompt } : question,
    );
  },
  plan,
  extract,
  judge,
  write,
};
