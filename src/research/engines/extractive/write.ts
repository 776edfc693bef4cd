import type { Engine, Entry, Section } from '../../engine.ts';
import type { Claim } from '../../results.ts';

export const write: Engine['write'] = async ({ state }) => {
  const shown = new Set<string>();
  const entriesFor = (claims: Claim[]): Entry[] =>
    claims.flatMap(({ id, disputedBy }): Entry[] => {
      if (shown.has(id)) return [];
      for (const claimId of [id, ...disputedBy]) shown.add(claimId);
      return [
        disputedBy.length > 0 ? { kind: 'dispute', claimIds: [id, ...disputedBy] } : { kind: 'quote', claimId: id },
      ];
    });
  const groups = state.questions.map(({ text }) => ({
    text,
    claims: state.claims.filter((claim) => claim.question === text),
  }));
  const unmet: Entry[] = state.brief.outputInstructions
    ? [{ kind: 'remark', text: 'The output instructions were not applied: that takes a language model.' }]
    : [];

  if (groups.length === 1) {
    const key = entriesFor(state.claims.filter((claim) => claim.importance === 'key'));
    return [
      { heading: 'Key findings', entries: [...key, ...unmet] },
      { heading: 'Further evidence', entries: entriesFor(state.claims) },
    ];
  }

  const opening = groups.flatMap(({ text, claims }) =>
    entriesFor(claims.slice(0, 1)).map((entry) => ({ ...entry, label: text })),
  );
  const byQuestion = groups.map(({ text, claims }): Section => {
    const none: Entry[] = claims.length === 0 ? [{ kind: 'remark', text: 'No evidence was found.' }] : [];
    return { heading: text, entries: [...entriesFor(claims), ...none] };
  });
  return [{ heading: 'Key findings', entries: [...opening, ...unmet] }, ...byQuestion];
};
