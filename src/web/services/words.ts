import stopword from 'stopword';

const STOP_WORDS = new Set(stopword.eng);

/** The words of a query without operators or filler, for services that require every word to match. */
export function searchWords(query: string): string[] {
  const words = query.toLowerCase().match(/[\p{L}\p{M}\p{N}]+(?:[.-][\p{L}\p{M}\p{N}]+)*/gu) ?? [];
  const telling = words.filter((word) => !STOP_WORDS.has(word));
  return telling.length > 0 ? telling : words;
}
