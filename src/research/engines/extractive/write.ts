import type { Engine } from '../../engine.ts';
import type { Entry, Section } from '../../report/draft.ts';
import type { Claim } from '../../results.ts';
import type { ResearchState } from '../../state.ts';

const CAVEAT =
  'This is an evidence brief: no language model wrote it. Its quotes show what the sources say, not what is true, and the conclusion is left to you.';

/** Entries for the claims that are not shown yet. Claims that disagree share one. */
export const quoteEntries = (claims: Claim[], shown: Set<string>): Entry[] =>
  claims.flatMap(({ id, disputedBy }): Entry[] => {
    if (shown.has(id)) return [];
    for (const claimId of [id, ...disputedBy]) shown.add(claimId);
    return [
      disputedBy.length > 0 ? { kind: 'dispute', claimIds: [id, ...disputedBy] } : { kind: 'quote', claimId: id },
    ];
  });

function arrange({ questions, claims, brief }: ResearchState): Section[] {
  const shown = new Set<string>();
  const unmet: Entry[] = brief.outputInstructions
    ? [{ kind: 'remark', text: 'The output instructions were not applied: that takes a language model.' }]
    : [];

  if (questions.length === 1) {
    const key = quoteEntries(
      claims.filter((claim) => claim.importance === 'key'),
      shown,
    );
    return [
      { heading: 'Key findings', entries: [...key, ...unmet] },
      { heading: 'Further evidence', entries: quoteEntries(claims, shown) },
    ];
  }

  const groups = questions.map(({ text }) => ({ text, own: claims.filter((claim) => claim.question === text) }));
  // A comparison opens with its table.
  const opening = (questions.every(({ criterion }) => criterion) ? [] : groups).flatMap(({ text, own }) =>
    quoteEntries(own.slice(0, 1), shown).map((entry) => ({ ...entry, label: text })),
  );
  const subjects = questions.flatMap(({ subject }) => subject ?? []);
  const byQuestion = groups.map(({ text, own }): Section => {
    const isOfAll = subjects.length > 1 && subjects.every((subject) => text.includes(subject));
    const remark = isOfAll ? 'No source was found that takes them up together.' : 'No evidence was found.';
    const none: Entry[] = own.length === 0 ? [{ kind: 'remark', text: remark }] : [];
    return { heading: text, entries: [...quoteEntries(own, shown), ...none] };
  });
  return [{ heading: 'Key findings', entries: [...opening, ...unmet] }, ...byQuestion];
}

export const write: Engine['write'] = async ({ state }) => ({
  label: 'Evidence brief',
  caveat: CAVEAT,
  sections: arrange(state),
});
