import type { ParsedDocument } from '../../../documents/document.ts';
import type { PassageSpan } from '../../../text/passages.ts';
import { splitSentences } from '../../../text/sentences.ts';
import type { Passage } from '../../state.ts';
import { SUMS_UP } from './english.ts';
import { isPoint } from './fit.ts';

const LEAD_PASSAGES = 3;

/** Says what each passage of a page introduces. They must be given in their order. */
export function introductionsOf({ text, blocks }: ParsedDocument): (passage: PassageSpan) => Passage['introduces'] {
  // A page with no sections, such as an abstract, is all of a piece.
  if (blocks.filter(({ kind }) => kind === 'heading').length < 2) return () => undefined;
  const code = blocks.filter(({ kind }) => kind === 'code');
  const proseIn = new Map<string, number>();

  function hasProse({ start, end }: PassageSpan): boolean {
    const isCode = (offset: number) => code.some((block) => block.start <= offset && offset < block.end);
    const passage = text.slice(start, end);
    return splitSentences(passage).some((it) => isPoint(passage.slice(it.start, it.end)) && !isCode(start + it.start));
  }

  return (passage) => {
    const section = passage.headings.join('\n');
    const before = proseIn.get(section) ?? 0;
    if (before >= LEAD_PASSAGES || !hasProse(passage)) return undefined;
    proseIn.set(section, before + 1);
    if (proseIn.size === 1 || SUMS_UP.test(passage.headings.at(-1) ?? '')) return before === 0 ? 'page' : 'lead';
    return before === 0 ? 'section' : undefined;
  };
}
