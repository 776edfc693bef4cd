import { findNames } from '../../text/names.ts';
import { splitSentences } from '../../text/sentences.ts';
import { stopWordsOf } from '../../text/stop-words.ts';
import { analyzerFor } from '../../text/terms.ts';
import { fold, holdsPhrase, isUnspaced, phraseKey, splitWords } from '../../text/words.ts';
import { type Fault, rowsOf, type Text } from './fault.ts';

/** Names of one place that no ending joins. */
const ALIASES = rowsOf(`us u_s usa america american americans united_states|uk u_k britain british united_kingdom
france french|spain spanish|netherlands dutch|switzerland swiss|denmark danish|england english|ireland irish
scotland scottish|wales welsh|greece greek|poland polish|sweden swedish|finland finnish|norway norwegian|portugal portuguese`).map(
  (row) => row.map((alias) => alias.replaceAll('_', ' ')),
);
/** Words with a capital that name nothing. */
const TITLES = new Set(
  'mr mrs ms dr prof professor sir president inc ltd corp co jr ceo usd eur gbp kb mb gb tb kw mw gw kwh mhz ghz'.split(
    ' ',
  ),
);
const BRAND = /\p{L}\p{Lu}/u;
const SCRIPTS = [/\p{sc=Latin}/gu, /\p{sc=Cyrillic}/gu, /\p{sc=Greek}/gu, /[\p{sc=Katakana}\p{sc=Hiragana}]/gu];

/** "Italy" and "Italian" have one root, and "Austria" and "Australia" have two. */
const rootOf = (word: string): string =>
  word.replace(/(?<=.{4})(?:i?ans?|ese|ish|ia|e?s|[aeiy]|ом|ой|ии|ия|ию|[аеуыя])$/u, '');

const initialsOf = (text: string): string =>
  splitWords(text)
    .map((word) => (/^(?:of|the|and|for|de|s)$/.test(word.text) ? '' : fold(word.text).charAt(0)))
    .join('');

const regionNames = new Map<string, Map<string, string>>();

/** The code of each country, by its name in one language. */
function regionsIn(language: string): Map<string, string> {
  let regions = regionNames.get(language);
  if (!regions) {
    const names = new Intl.DisplayNames(language, { type: 'region', fallback: 'none' });
    const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
    const codes = letters.flatMap((first) => letters.map((second) => first + second));
    regions = new Map(codes.map((code) => [code, phraseKey(names.of(code) ?? '')]));
    regionNames.set(language, regions);
  }
  return regions;
}

/** Whether most pairs of a word's letters stand in another, as those of "Munich" do in "München". */
function resembles(word: string, other: string): boolean {
  const pairs = Array.from({ length: word.length - 1 }, (_, at) => word.slice(at, at + 2));
  return pairs.filter((pair) => other.includes(pair)).length >= pairs.length * 0.6;
}

/** Every sentence opens with a capital. The word is a name when it stands where the evidence has another name. */
function opensWithName(sentence: string, evidence: Text): boolean {
  const [first, next] = splitWords(sentence);
  if (!first || !next || /(?:s|ly|ing|ed|tion|ment|ic|al|ive)$/.test(first.text)) return false;
  if (stopWordsOf(evidence.language).has(next.text) && next.text !== 's') return false;
  const names = new Set(evidence.text.match(/(?<=[\p{L},] )\p{Lu}\p{L}+/gu));
  return splitWords(evidence.text).some(
    ({ text }, at, words) =>
      words[at + 1]?.text === next.text && (names.has(text) || BRAND.test(text)) && !sentence.includes(text),
  );
}

/** In "Today Acme sells", the first capital tells nothing, unless the evidence has another name in that place. */
function withoutOpening(name: string, evidence: string): string {
  const [, rest = name, next] = /^\p{Lu}\p{Ll}+ (?:\p{Ll}+ )*((\p{L}+).*)/u.exec(name) ?? [];
  return next && !new RegExp(`\\p{Lu}\\p{L}{1,30} ${next}`, 'u').test(evidence) ? rest : name;
}

/** "Reactive oxygen species (ROS)" only shortens the statement's own words. */
const isDefined = (name: string, sentence: string): boolean =>
  sentence.includes(`(${name})`) &&
  initialsOf(sentence.slice(0, sentence.indexOf(`(${name})`))).endsWith(fold(name.replace(/s$/, '')));

/** The names of a statement that its evidence lacks. */
function lackingNames(statement: Text, evidence: Text): string[] {
  const { language } = statement;
  const isTranslation = language !== evidence.language;
  const analyzer = analyzerFor(language);
  const key = phraseKey(evidence.text);
  const words = [...new Set(key.split(' '))];
  const roots = new Set([...words, ...words.map(rootOf), ...analyzer.stems(evidence.text)]);
  const initials = initialsOf(evidence.text.replace(/(?<![\p{L}'’])\p{Ll}{4,}/gu, '0'));

  const hasAlias = (name: string) =>
    ALIASES.some((row) => row.includes(name) && row.some((alias) => holdsPhrase(key, alias)));
  const isKnown = (word: string): boolean => {
    const folded = fold(word);
    if (isUnspaced(word)) return key.replaceAll(' ', '').includes(folded);
    if ([folded, rootOf(folded), ...analyzer.stems(word)].some((form) => roots.has(form)) || hasAlias(folded))
      return true;
    if (/^\p{Lu}{2,6}s?$/u.test(word)) return initials.includes(fold(word.replace(/s$/, '')));
    return isTranslation && words.some((other) => resembles(folded, other));
  };
  const isTranslatedRegion = (name: string) =>
    [...regionsIn(language)].some(([code, region]) => {
      const there = regionsIn(evidence.language).get(code) ?? '';
      return region === name && (key.includes(rootOf(there)) || hasAlias(there));
    });
  const sharesScript = (name: string) =>
    SCRIPTS.some(
      (script) =>
        name.match(script) &&
        (evidence.text.slice(0, 2000).match(script)?.length ?? 0) * 2 > Math.min(key.length, 2000),
    );

  function isLacking(name: string): boolean {
    const parts = splitWords(name)
      .map((word) => word.text)
      .filter((word) => word.length > 1 && !/^\p{Ll}+$|^\d+$/u.test(word) && !TITLES.has(fold(word)));
    const lacking = parts.filter((word) => !isKnown(word));
    if (lacking.length === 0 || hasAlias(phraseKey(name))) return false;
    if (parts.length > 1 && evidence.text.includes(initialsOf(name).toUpperCase())) return false;
    if (lacking.some((word) => /\p{Ll}\p{Lu}/u.test(word))) return true;
    // Every German noun has a capital, so only two unknown ones in a row suggest a name.
    if (language === 'de')
      return (
        !isTranslation &&
        (lacking.some((word) => BRAND.test(word)) || (name.includes(lacking.join(' ')) && lacking.length > 1))
      );
    if (!isTranslation) return true;
    return (
      sharesScript(name) &&
      lacking.length === parts.length &&
      !/^\p{Lu}+$/u.test(name) &&
      !isTranslatedRegion(phraseKey(name))
    );
  }

  return splitSentences(statement.text).flatMap(({ start, end }) => {
    const sentence = statement.text.slice(start, end);
    const opening = sentence.search(/[\p{L}\p{N}]/u);
    return findNames(sentence, language, () => language !== 'de' && opensWithName(sentence, evidence))
      .filter(({ text }) => !isDefined(text, sentence))
      .filter(({ text, start }) => isLacking(start === opening ? withoutOpening(text, evidence.text) : text))
      .map(({ text }) => text);
  });
}

export const nameFaults = (statement: Text, evidence: Text): Fault[] =>
  lackingNames(statement, evidence).map((name) => ({ kind: 'name', message: `Its evidence lacks the name ${name}.` }));
