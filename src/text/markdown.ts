import { squeeze } from './words.ts';

/** One line of Markdown that shows exactly this text: no link, image, tag, emphasis or table cell can start in it. */
export const escapeMarkdown = (text: string): string =>
  squeeze(text)
    .replace(/[\\`*[\]<>|~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    // Many viewers make a link of a bare address.
    .replace(/:(?=\/\/)|(?<=\bwww)\./gi, '\\$&')
    .replace(/^[#+=-]|[.)](?<=^\d+.)(?= )/, '\\$&');

/** A fenced block that its own text cannot close. */
export function codeBlock(text: string, language = ''): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

export const autolink = (url: string): string => `<${url.replace(/[<>\s]/g, encodeURIComponent)}>`;

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;
