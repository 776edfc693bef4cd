import type { Findings } from '../../research/results.ts';
import { escapeMarkdown } from '../../text/markdown.ts';
import { type Part, parseMarkdown, textOf } from '../tree.ts';
import { count } from './markup.ts';

/**
 * The words of a limitation that a stranger may read. What follows them is money, or the words of a provider or of the
 * network, which can name an account or an internal address.
 */
const PUBLIC_OPENINGS = [
  /^Research ended because [^$]*?(?=,? \$|\.$)/,
  /^Research was cut short[^.]*/,
  /^(?:There is no network, so t|No search backend is in use, so t|T)he web was (?:not searched|switched off)/,
  /^Some searches went without [\w-]+/,
  /^Some [^.]* without (?:a|their) model[^.]*/,
  /^\d+ of \d+ searches failed/,
  /^\d+ statements? by a model failed the checks/,
  /^\d+ pages? (?:was|were) left unread/,
];
const WHY_A_SEARCH_FAILED = /(?<= Its search failed\.) .*/s;

/** A report's remarks on itself, for strangers: that something went wrong, but not the owner's details of it. */
export function withoutPrivateRemarks(parts: Part[], { sources, skipped }: Findings): Part[] {
  const isOnCitedSource = (text: string) =>
    sources.some(({ number, title }) => number && text.startsWith(`${title}: `));
  // The first says how the report was written.
  const limitations = rewriteList(parts, 'Limitations', (remarks) => [
    ...remarks.flatMap((text, at) => (at === 0 || isOnCitedSource(text) ? text : publicPartOf(text))),
    ...(skipped.length > 0 ? [`${count(skipped.length, 'page')} could not be read.`] : []),
  ]);
  return rewriteList(limitations, 'Open threads', (threads) =>
    threads.map((text) => text.replace(WHY_A_SEARCH_FAILED, '')),
  );
}

function publicPartOf(remark: string): string[] {
  const opening = PUBLIC_OPENINGS.map((pattern) => pattern.exec(remark)?.[0]).find(Boolean);
  return opening ? [`${opening}.`] : [];
}

function rewriteList(parts: Part[], heading: string, rewrite: (items: string[]) => string[]): Part[] {
  // A question of the report can have the same heading, but comes before.
  const headingAt = parts.findLastIndex((part) => part.type === 'heading' && textOf(part) === heading);
  const list = headingAt < 0 ? undefined : parts[headingAt + 1];
  if (!list) return parts;
  const items = rewrite(list.children.map(textOf)).map((text) => `- ${escapeMarkdown(text)}`);
  return parts.toSpliced(headingAt + 1, 1, ...parseMarkdown(items.join('\n')));
}
