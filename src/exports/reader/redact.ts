import type { Source } from '../../research/results.ts';
import { everyPart, type Part, textOf } from '../tree.ts';
import { placeOf } from './markup.ts';

const SPENT = /, \$[\d.]+ of the budget used/;
const MONEY = /\$\d/;

/**
 * A report's limitations speak of what it cost, and may name a private file that it does not quote.
 * This takes those out, for strangers, and leaves the rest.
 */
export function withoutPrivateRemarks(parts: Part[], sources: Source[]): Part[] {
  // A question of the report can have the same heading, but comes before.
  const headingAt = parts.findLastIndex((part) => part.type === 'heading' && textOf(part) === 'Limitations');
  const list = headingAt < 0 ? undefined : parts[headingAt + 1];
  if (!list) return parts;
  const remarks = structuredClone(list.children);
  for (const part of everyPart(remarks)) part.content = part.content.replace(SPENT, '');
  const unquoted = sources.filter(({ party, number }) => party === 'user' && !number);
  const names = unquoted.flatMap(({ title, url }) => [title, placeOf(url)]).filter(Boolean);
  const isPrivate = (text: string) => MONEY.test(text) || names.some((name) => text.includes(name));
  return parts.with(headingAt + 1, { ...list, children: remarks.filter((remark) => !isPrivate(textOf(remark))) });
}
