import type { Span } from '../../../text/words.ts';
import type { Statement } from './attribution.ts';
import { nameAfter } from './cues.ts';
import { datesIn, mentionsOf, namesIn } from './mentions.ts';
import type { Wish } from './wish.ts';

const DEFINITION = /\b(?:is|was|are|were) (?:[\w ]{0,25}, )?(?:an?|the) /;
/** Where the words that say what a thing is give way to something else. */
const DEFINITION_END = /[;(]|,? (?:that|which|who|whose|based on|and (?:is|was))\b|\.?$/;
/** "An Italian restaurant" may be anywhere. */
const NAMES_A_STYLE =
  /^[ -](?:restaurant|bakery|bistro|caf[eé]|deli|takeaway|food|cuisine|language|speaking|style|themed|inspired)/;

/** "Ada Lin (3 May 1901, Lyon – 9 June 1980, Oslo) was…" */
function lifeEvent({ text, topic }: Statement, isBirth: boolean, kind: Wish['kind']): Span | undefined {
  for (const { 0: bracket, index } of text.matchAll(/\((?:[^()]|\([^()]*\))*\)/g)) {
    if (!topic || DEFINITION.test(text.slice(0, index))) return undefined;
    const dates = datesIn(bracket);
    const [first] = dates;
    if (!first || /\b(?:fl|reigned|r|active|died|d)\b/.test(bracket.slice(0, first.start))) continue;
    const dash = bracket.slice(first.end).search(/ [-–—] |[–—]|-(?=\d|\p{Lu}\p{Ll}+ \d)/u);
    const split = dash < 0 ? bracket.length : first.end + dash;
    // A year alone in brackets may date anything.
    if (dash < 0 && first.end - first.start === 4 && !/\bb\. /.test(bracket)) continue;
    const date = isBirth ? first : dates.find(({ start }) => start > split);
    const place =
      date &&
      namesIn(bracket).find(({ start }) => start > date.end && /^,? (?:in )?$/.test(bracket.slice(date.end, start)));
    const found = kind === 'date' ? date : kind === 'place' ? place : undefined;
    return found && { start: index + found.start, end: index + found.end };
  }
  return undefined;
}

/** What an introduction says with no cue: "X is a 1986 Swedish film", "a song by Ada Lin", "a school in Lyon". */
export function conventionalValue(statement: Statement, { kind, relation, stems }: Wish): Span | undefined {
  const { text, isIntroduction } = statement;
  const convention = relation?.convention;
  if (!isIntroduction || stems.length > 0) return undefined;
  if (convention === 'birth' || convention === 'death') return lifeEvent(statement, convention === 'birth', kind);

  const verb = DEFINITION.exec(text);
  if (!verb) return undefined;
  const from = verb.index + verb[0].length;
  const definition = text.slice(from, from + text.slice(from).search(DEFINITION_END));
  const leadsTo = (pattern: RegExp) => (span: Span) =>
    span.start >= from && span.start < from + definition.length && pattern.test(text.slice(from, span.start));

  if (kind === 'country' && (!relation || convention === 'seat'))
    return mentionsOf(kind, text)
      .filter(({ end }) => !NAMES_A_STYLE.test(text.slice(end)))
      .find(leadsTo(/^(?:[\p{Ll}-]+,? ){0,3}$|\b(?:in|from|of) (?:the )?(?:\p{Ll}+ )?(?:\p{Lu}[^,]*, (?:the )?)*$/u));
  if (kind === 'date' && convention === 'vintage') return datesIn(text).find(leadsTo(/^$/));
  if (kind === 'date' && convention === 'start')
    return datesIn(text).find(leadsTo(/\b(?:active|existed) (?:from|since) $/));
  if (kind === 'place' && convention === 'seat')
    return namesIn(text).find(leadsTo(/^(?:(?!\w+ed )[\p{L}-]+ ){1,5}in $/u));
  const by = /^(?:(?!\w+(?:ed|en) by )[\p{L}\d-]+ ){1,7}?by(?= )/u.exec(definition);
  return kind === 'agent' && convention === 'maker' && by ? nameAfter(text, from + by[0].length) : undefined;
}
