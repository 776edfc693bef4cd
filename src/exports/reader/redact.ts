import type { Findings } from '../../research/results.ts';
import { everyPart, type Part, parseMarkdown, textOf } from '../tree.ts';
import { count, placeOf } from './markup.ts';

const SPENT = /, \$[\d.]+ of the budget used/;
const MONEY = /\$\d/;
const UNREAD = /^Not read: |^\d+ more pages? could not be read/;

/**
 * A report's limitations say what it cost, and may name a private file that it does not quote, or an unread address
 * that came from a note. This takes those out, for strangers, and leaves the rest.
 */
export function withoutPrivateRemarks(parts: Part[], { sources, skipped }: Findings): Part[] {
  // A question of the report can have the same heading, but comes before.
  const headingAt = parts.findLastIndex((part) => part.type === 'heading' && textOf(part) === 'Limitations');
  const list = headingAt < 0 ? undefined : parts[headingAt + 1];
  if (!list) return parts;
  const remarks = structuredClone(list.children);
  for (const part of everyPart(remarks)) part.content = part.content.replace(SPENT, '');
  const unquoted = sources.filter(({ party, number }) => party === 'user' && !number);
  const names = unquoted.flatMap(({ title, url }) => [title, placeOf(url)]).filter(Boolean);
  const isPrivate = (text: string) =>
    MONEY.test(text) || UNREAD.test(text) || names.some((name) => text.includes(name));
  const [unread] = skipped.length > 0 ? parseMarkdown(`- ${count(skipped.length, 'page')} could not be read.`) : [];
  const children = [...remarks.filter((remark) => !isPrivate(textOf(remark))), ...(unread?.children ?? [])];
  return parts.with(headingAt + 1, { ...list, children });
}
