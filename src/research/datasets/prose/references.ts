import { foldedWords, type Span } from '../../../text/words.ts';

const LEGAL_FORM = ',? (?:Inc|Ltd|LLC|GmbH|AG|SA|plc|Corp|Corporation|Co|Limited)\\b\\.?';
const ORGANISATION = ['company', 'firm', 'business'];
const SYNONYMS = ['song track single', 'film movie', 'series show'].map((words) => words.split(' '));
export const COPULA = /\b(?:is|was|are|were) (?:an?|the|one of) /;

/** A name as running text has it: without "The", a legal form or a note in brackets. */
export const bareName = (name: string): string =>
  name
    .replace(/ ?\(.*\)$/, '')
    .replace(new RegExp(`${LEGAL_FORM}$`), '')
    .replace(/^the /i, '');

function find(text: string, patterns: string[]): Span[] {
  if (patterns.length === 0) return [];
  return [...text.matchAll(new RegExp(`(?:${patterns.join('|')})`, 'gi'))]
    .map(({ 0: words, index }) => ({ start: index, end: index + words.length }))
    .filter(({ start, end }) => !/[\p{L}\p{N}]/u.test(`${text[start - 1] ?? ''}${text[end] ?? ''}`));
}

/** Where a sentence has one of these words or phrases, in any case. */
export const findWords = (sentence: string, words: string[]): Span[] =>
  find(
    sentence,
    words.map((word) => `\\b${word}\\b`),
  );

/** Where a sentence has one of these names. "Acme" in "Acme Labs", or "Lin" in "Bo Lin", is someone else. */
export function findNamed(sentence: string, names: string[]): Span[] {
  const patterns = names.map(
    (name) => `${name.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/['’]/g, "['’]")}(?:${LEGAL_FORM})?`,
  );
  return find(sentence, patterns).filter(({ start, end }) => {
    const words = sentence.slice(start, end);
    const isCommonWord = words === words.toLowerCase() && !names.includes(words);
    const isContinued = /^ \p{Lu}/u.test(sentence.slice(end, end + 2));
    const isPreceded = /\b(?!(?:The|At|In|Today|Now) )\p{Lu}\p{Ll}+ $/u.test(
      sentence.slice(Math.max(0, start - 30), start),
    );
    return !isCommonWord && !isContinued && !isPreceded;
  });
}

/** A page about something often opens with a fuller name than the one that it goes by. */
export function findFullName(sentence: string, names: string[]): Span[] {
  const opening = /^[^(,]{1,80}?(?=,? \(|,| (?:is|was|are|were|born) )/.exec(sentence)?.[0] ?? '';
  const words = foldedWords(opening);
  const isFuller = names.some((name) => {
    const parts = foldedWords(name).filter((word) => word.length > 1);
    return (
      parts.filter((word) => words.includes(word)).length >= 2 || (parts.length === 1 && parts[0] === words.at(-1))
    );
  });
  const isName = !/['’]s | \p{Ll}{4,}/u.test(opening);
  return isFuller && isName ? [{ start: 0, end: opening.length }] : [];
}

/** What later sentences may call it: "the orchestra", after "X is an orchestra based in Oslo". */
export function descriptionsOf(introduction: string, names: string[]): string[] {
  const [definition = ''] =
    introduction.split(COPULA)[1]?.split(/,| (?:by|from|in|of|for|that|which|who|with|\w+ed) /) ?? [];
  const nouns = [...foldedWords(definition).slice(-2), ...names.flatMap(foldedWords).filter((word) => word.length > 3)];
  const synonyms = SYNONYMS.filter((group) => group.some((noun) => nouns.includes(noun))).flat();
  return [...nouns, ...synonyms, ...ORGANISATION].flatMap((noun) => [`the ${noun}`, `this ${noun}`]);
}
