import { interleave } from '../leads.ts';
import { LEADING } from '../rank.ts';
import type { Answer, Claim } from '../results.ts';
import { placeOf, type Question, type ResearchState } from '../state.ts';
import type { Draft, Entry, Section } from './draft.ts';

export const BRIEF_LABEL = 'Evidence brief';
const CAVEAT =
  'This is an evidence brief: no language model wrote it. Its quotes show what the sources say, not what is true, and the conclusion is left to you.';
const MISSING_TERMS_SHOWN = 6;

const remark = (text: string): Entry => ({ kind: 'remark', text });

/** Entries for the claims that are not shown yet. Claims that disagree share one. */
export const quoteEntries = (claims: Claim[], shown: Set<string>): Entry[] =>
  claims.flatMap(({ id, disputedBy }): Entry[] => {
    if (shown.has(id)) return [];
    for (const claimId of [id, ...disputedBy]) shown.add(claimId);
    return [
      disputedBy.length > 0 ? { kind: 'dispute', claimIds: [id, ...disputedBy] } : { kind: 'quote', claimId: id },
    ];
  });

/** What the reader must know before the quotes. Nothing, where they answer. */
function describeDoubt({ status, missingTerms }: Answer): string | undefined {
  if (status === 'answered') return undefined;
  const missing =
    missingTerms.length > 0 ? ` No source has: ${missingTerms.slice(0, MISSING_TERMS_SHOWN).join(', ')}.` : '';
  return `${status === 'unsure' ? 'Unsure whether these quotes answer it.' : 'No answer was found.'}${missing}`;
}

function questionSection(question: Question, claims: Claim[], shown: Set<string>, state: ResearchState): Entry[] {
  const doubt = question.answer && describeDoubt(question.answer);
  const [first] = question.quotes;
  const sharedWith = first?.isRepeat && state.claims.find(({ id }) => id === state.claimIds[placeOf(first)])?.question;
  const other = state.questions.findIndex(({ text }) => text === sharedWith);
  return [
    ...(doubt ? [remark(doubt)] : []),
    ...(other >= 0 && sharedWith !== question.text
      ? [remark(`Its best passage is quoted under question ${other + 1}.`)]
      : []),
    ...quoteEntries(claims.slice(0, LEADING), shown),
  ];
}

/** Each question once, with its best quotes. The others follow together. */
export function draftBrief(state: ResearchState): Draft {
  const { questions, claims, brief } = state;
  const shown = new Set<string>();
  const byQuestion = questions.map(({ text }) => claims.filter((claim) => claim.question === text));
  const sections = questions.map(
    (question, at): Section => ({
      heading: questions.length === 1 ? 'Key findings' : question.text,
      entries: questionSection(question, byQuestion[at] ?? [], shown, state),
    }),
  );
  const unmet = brief.outputInstructions
    ? ' The output instructions were not applied: that takes a language model.'
    : '';
  return {
    label: BRIEF_LABEL,
    caveat: CAVEAT + unmet,
    sections: [...sections, { heading: 'Further evidence', entries: quoteEntries(interleave(byQuestion), shown) }],
  };
}
