import type { Column } from '../table.ts';
import { spelledOut, wantedBy } from '../values/wanted.ts';
import { meaningsOf, vocabularyOf } from './vocabulary.ts';

/** The meanings of the words around a value. */
export interface Wording {
  label: string[];
  group: string[];
  /** What the label has in brackets. */
  aside: string[];
  /** The nearest heading and the plan, which may complete a label but never spoil it. */
  context: string[];
}

/** Says from 0 to 1 how well a wording answers one column. */
export type Matcher = (wording: Wording, subjectWords: Set<string>) => number;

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
  if (kind === 'email' || asked.has('#headquarters'))
    for (const word of meaningsOf('address', language)) asked.add(word);

  const coreOf = (words: string[]) => words.filter((word) => !isForm(word));
  const core = coreOf(name).length > 0 ? coreOf(name) : name.filter((word) => !neutral.has(word));
  // A label must hold all of one of these. Headquarters are a place, whether or not the label says so.
  const wordings = [
    core.length > 0 ? core : name,
    coreOf(description),
    core.includes('#headquarters') ? core.filter((word) => !PLACE_PARTS.includes(word)) : [],
    asked.has('#website') && core.length === 1 && kind === 'url' ? ['#url'] : [],
  ].filter((words) => words.length > 0);

  return ({ label, group, aside, context }, subjectWords) => {
    const isForeign = (word: string) =>
      !asked.has(word) && !neutral.has(word) && !subjectWords.has(word) && !(isPrice && priceForms.has(word));
    if (label.some(isForeign)) return 0;
    const holds = (words: string[]) => wordings.some((needed) => needed.every((word) => words.includes(word)));
    const own = [...label, ...group, ...aside];
    const isStated = holds(own);
    if (!isStated && (label.length === 0 || !holds([...own, ...context]))) return 0;
    const isElsewhere = group.some(isForeign);
    if (isElsewhere && !holds(label)) return 0;
    const share = [...asked].filter((word) => own.includes(word) || context.includes(word)).length / asked.size;
    const isNarrowed = aside.some((word) => isForeign(word) && !forms.has(word) && !/\d/.test(word));
    return 0.8 + 0.15 * share - (isElsewhere ? 0.25 : 0) - (isNarrowed ? 0.15 : 0) - (isStated ? 0 : 0.05);
  };
}
