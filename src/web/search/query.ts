/** Puts the words that a backend would take for commands in quotes, where they are plain text. */
export const quoteCommands = (query: string, command: RegExp): string =>
  query
    .split(/[\s\p{Cc}]+/u)
    .filter(Boolean)
    .map((word) => (command.test(word) ? `"${word.replaceAll('"', '')}"` : word))
    .join(' ');

/** Cuts a query to a backend's limit, between words if it has any. */
export function shorten(query: string, maxChars: number): string {
  if (query.length <= maxChars) return query;
  const lastSpace = query.lastIndexOf(' ', maxChars);
  return query.slice(0, lastSpace > maxChars / 2 ? lastSpace : maxChars);
}

/** "pt" from "pt-BR". It can become part of a host name, so anything else is dropped. */
export const languageCode = (language: string | undefined): string | undefined =>
  /^([a-z]{2,3})(?:[-_]|$)/.exec(language?.toLowerCase() ?? '')?.[1];
