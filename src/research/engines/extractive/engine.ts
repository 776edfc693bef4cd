import type { Engine } from '../../engine.ts';
import { extract } from './extract.ts';
import { judge } from './judge.ts';
import { plan } from './leads.ts';
import { splitQuestions } from './questions.ts';
import { write } from './write.ts';

/** Research with no language model: it finds and arranges quotes, and writes no statement of its own. */
export const extractiveEngine: Engine = {
  name: 'extractive',
  product: {
    label: 'Evidence brief',
    caveat:
      'This is an evidence brief, made without a language model. Its quotes were chosen by matching words and following names. They show what the sources say, not what is true, and the conclusion is left to you.',
  },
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
