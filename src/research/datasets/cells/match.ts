import type { Column } from '../table.ts';
import { spelledOut, wantedBy } from '../values/wanted.ts';
import { meaningsOf, vocabularyOf } from './vocabulary.ts';

/** The meanings of the words around a value. */
export interface Wording {
  label: string[];
  group: string[];
  /** The group ends in a colon, so its items are parts of it. Any other line may only happen to stand above. */
  groupBinds: boolean;
  /** What the label has in brackets. */
  aside: string[];
  /** The nearest heading and the plan, which may complete a label but never spoil it. */
  context: string[];
}

/** Says from 0 to 1 how well a wording answers one column. A label may also hold one of the subject's names, whole. */
export type Matcher = (wording: Wording, subjectNames: string[][]) => number;

const PLACE_PARTS = ['#city', '#place'];

export function matcherFor(column: Column, language: string): Matcher {
  const { neutral, forms, priceForms } = vocabularyOf(language);
  const { isPrice, kind } = wantedBy(column);
  const isForm = (word: string) => neutral.has(word) || forms.has(word) || (isPrice && priceForms.has(word));
  const name = meaningsOf(spelledOut(column.name), language);
  const description = meaningsOf(column.description, language);
  const asked = new Set([...name, ...description]);

  if (kind === 'date' || kind === 'year') for (const word of meaningsOf('date year', language)) asked.add(word);
  if (asked.has('#website')) asked.add('#url');
  const address = meaningsOf('address', language);
  const isSeat = asked.has('#headquarters');
  if (kind === 'email' || isSeat) for (const word of address) asked.add(word);
  if (isSeat) for (const word of PLACE_PARTS) asked.add(word);

  const coreOf = (words: string[]) => words.filter((word) => !isForm(word) && !/^\d{4}$/.test(word));
  const core = coreOf(name).length > 0 ? coreOf(name) : name.filter((word) => !neutral.has(word));
  const seat = [core, coreOf(description)].find((words) => words.includes('#headquarters'));
  const partOfSeat = (seat ?? []).filter((word) => word !== '#headquarters' && !PLACE_PARTS.includes(word));
  // A label must hold all of one of these. Headquarters are a place, and the town of an address says where.
  const wordings = [
    core.length > 0 ? core : name,
    coreOf(description),
    seat ? ['#headquarters', ...partOfSeat] : [],
    seat ? [...address, ...(partOfSeat.length > 0 ? partOfSeat : ['#city'])] : [],
    asked.has('#website') && core.length === 1 && kind === 'url' ? ['#url'] : [],
  ].filter((words) => words.length > 0);

  return ({ label, group, groupBinds, aside, context }, subjectNames) => {
    const subjectWords = new Set(
      subjectNames.filter((name) => name.every((word) => label.includes(word) || group.includes(word))).flat(),
    );
    const isForeign = (word: string) =>
      !asked.has(word) && !neutral.has(word) && !subjectWords.has(word) && !(isPrice && priceForms.has(word));
    if (label.some(isForeign)) return 0;
    const holds = (words: string[]) => wordings.some((needed) => needed.every((word) => words.includes(word)));
    const own = [...label, ...group, ...aside];
    const isStated = holds(own);
    if (!isStated && (label.length === 0 || !holds([...own, ...context]))) return 0;
    const isElsewhere = group.some(isForeign);
    // Under another measure, one word says whom it is measured of. A longer label is a measure of its own.
    if (isElsewhere && (!holds(label) || (groupBinds && coreOf(label).length < 2))) return 0;
    const share = [...asked].filter((word) => own.includes(word) || context.includes(word)).length / asked.size;
    const isNarrowed = aside.some((word) => isForeign(word) && !forms.has(word) && !/\d/.test(word));
    return 0.8 + 0.15 * share - (isElsewhere ? 0.25 : 0) - (isNarrowed ? 0.15 : 0) - (isStated ? 0 : 0.05);
  };
}
