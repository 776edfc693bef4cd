import { DATA_STEP } from '../../../documents/document.ts';
import type { Fact, Line } from './facts.ts';

/** The facts of a page's JSON-LD, which the parser has laid out as "thing › group › label: value". */
export function structuredFacts(lines: Line[]): Fact[] {
  return lines.flatMap(({ kind, text, start, end }): Fact | [] => {
    if (kind !== 'data') return [];
    const colon = text.indexOf(': ');
    const [name = '', ...steps] = text.slice(0, colon).split(DATA_STEP);
    const label = steps.pop() ?? '';
    const above = steps.join(' ') || undefined;
    const fact = { label, value: text.slice(colon + 2), key: { text: name, start }, start, end, headings: [] };
    return { method: 'structured_data', ...fact, ...(label === 'price' ? { plan: above } : { group: above }) };
  });
}
