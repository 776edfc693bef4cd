import { analyzerFor } from '../../../text/terms.ts';
import type { Span } from '../../../text/words.ts';
import { isImplied, isSaidOfSubject, type Statement } from './attribution.ts';
import { mentionsOf } from './mentions.ts';
import type { Wish } from './wish.ts';

interface Cue extends Span {
  role: 'verbs' | 'takes' | 'nouns';
}

const ROLES = ['verbs', 'takes', 'nouns'] as const;
const ROUGHLY =
  '(?:(?:about|around|over|some|nearly|almost|roughly|approximately|more than|just|now|currently|a total of|a team of|an estimated) )*';
/** Between a noun and its value: "revenue in 2023 was about", "CEO, ". */
const LINK = new RegExp(
  `^(?: (?:in|for) \\d{4})?(?:[,:]| of| (?:is|was|are|were|includes?|reached|totall?ed|stands at|stood at|(?:rose|grew|fell) to))? ${ROUGHLY}$`,
);
/** Between a value and its noun: "Ada Lin is our", "240 full-time". */
const LINK_BACK = /^(?:,| is| serves as| as) (?:(?:our|its|the|the \w+['’]s|\p{Lu}[\p{L} ]+['’]s) )?(?:[\w-]+ and )?$/u;
const COUNTED = /^\+? (?:in |(?:full-time|permanent|active|paying|dedicated|annual) )*$/;
/** Another verb or clause begins, and what follows belongs to it. */
const NEW_CLAUSE =
  /;|\b(?:who|which|that|when|where|while|after|before|until|but|to (?:a|an|the)|(?:and|,) (?:\w+ly |later |then |now |was |is |has |had )*(?:\p{Ll}{2,}ed|grew|became|is|was|has|sold|won|left)|moved)\b|, (?:he|she|it|we|they) /u;
/** "Written and directed by", "born and raised in". */
const TWIN_VERB = /^(?:, \w+)* and (?:\p{Ll}+(?:ed|en)|grew up)(?= (?:by|in) )/u;
/** What may describe someone before their name: "by the British singer". */
const EPITHET = /^(?: (?!(?:in|on|at|of|for|from|to|with|as|by)\b)[\p{L}'’.-]+){0,7},? $/u;
const OFFICE = /\b(?:Director|President|Officer|Chairman|CEO)$/;
const PHRASE = /^(?:the |an? )?([^,;:()]{2,60}?)(?=[,;(]|\.?$| (?:and|for|with|since|which|that) )/d;

function cuesIn(text: string, { relation, stems }: Wish, language: string): Cue[] {
  const terms = stems.length > 0 ? analyzerFor(language).terms(text) : [];
  if (!stems.every((stem) => terms.some((term) => term.stem === stem))) return [];
  if (!relation)
    return terms
      .filter(({ stem }) => stem === stems.at(-1))
      .map(({ text, start, end }) => ({ start, end, role: /(?:ed|en)$/.test(text) ? 'verbs' : 'nouns' }));
  return ROLES.flatMap((role) =>
    relation[role]
      ? [...text.matchAll(new RegExp(`\\b(?:${relation[role]})\\b`, 'gi'))].map(({ 0: word, index }) => ({
          role,
          start: index,
          end: index + word.length,
        }))
      : [],
  );
}

/** In "the British singer Ada Lin", "British" only describes. */
const describes = (text: string, { end }: Span): boolean =>
  /^(?:['’]s|-\p{Ll}+)? (?!(?:in|on|at|of|for|from|to|with|as|by|and|or|who|that|which|is|was|under|through|since|after|before|during|when|while|until|\p{Ll}+ed)\b)\p{Ll}/u.test(
    text.slice(end),
  );

/** The first name after a position, past any words that describe its bearer. */
export function nameAfter(text: string, from: number): Span | undefined {
  const names = mentionsOf('agent', text).filter(({ start }) => start > from && EPITHET.test(text.slice(from, start)));
  return names.find((name) => !describes(text, name) && !OFFICE.test(text.slice(name.start, name.end)));
}

function fitsAfter(gap: string, cue: Cue, { kind, relation }: Wish): boolean {
  if (cue.role === 'nouns' && kind !== 'date') return LINK.test(gap);
  if (NEW_CLAUSE.test(gap) || gap.length > 110) return false;
  if (kind === 'date')
    return cue.role === 'nouns'
      ? /^ (?:in|on|is|was|date is) $/.test(gap)
      : /^ $|\b(?:in|on|since|of|early|late) $|, $/.test(gap) && !/\)/.test(gap.replace(/\(.*?\)/g, ''));
  if (kind === 'place')
    return (
      !/\b(?:known|with|offices?|branch\w*)\b/.test(gap) &&
      /\b(?:in|at|near|out of) (?:the )?(?:(?:\p{Ll}+ ){1,2}of |central |downtown )?$/u.test(gap)
    );
  if (kind === 'country') return /\b(?:in|at) (?:the )?(?:\p{Lu}[^,]*, )*$/u.test(gap);
  if (kind === 'agent') return relation?.marks !== undefined || /\b(?:by|on|through|under|via) (?:the )?$/.test(gap);
  return new RegExp(`^ (?:at |to )?${ROUGHLY}$`).test(gap);
}

function agentOf({ text, references }: Statement, cue: Cue, from: number): Span | undefined {
  const rest = text.slice(from);
  const by = / by(?= )/.exec(rest);
  const isPassive = by && !NEW_CLAUSE.test(rest.slice(0, by.index)) && !/\band\b/.test(rest.slice(0, by.index));
  if (cue.role === 'takes') return nameAfter(text, from);
  if (references.some(({ start }) => start === from + 1))
    return mentionsOf('agent', text).find(({ end }) => end === cue.start - 1);
  return isPassive ? nameAfter(text, from + by.index + by[0].length) : undefined;
}

function valueAt(statement: Statement, cue: Cue, wish: Wish): Span | undefined {
  const { text, references } = statement;
  const { kind, relation } = wish;
  const from = cue.end + (TWIN_VERB.exec(text.slice(cue.end))?.[0].length ?? 0);
  if (kind === 'phrase') {
    const link = cue.role === 'takes' ? ' ' : /^(?::| is| are) /.exec(text.slice(from))?.[0];
    const [start, end] = (link && PHRASE.exec(text.slice(from + link.length))?.indices?.[1]) || [];
    const offset = from + (link?.length ?? 0);
    return start === undefined || end === undefined ? undefined : { start: offset + start, end: offset + end };
  }
  if (kind === 'agent' && cue.role !== 'nouns' && !relation?.marks && !relation?.through)
    return agentOf(statement, cue, from);

  const marks = relation?.marks && kind === 'agent' ? new RegExp(relation.marks, 'u') : undefined;
  const mentions = mentionsOf(kind, text).filter(
    ({ start, end }) =>
      (marks?.test(text.slice(start, end)) ?? true) && !references.some((own) => own.start <= start && own.end >= end),
  );
  const link = kind === 'agent' ? LINK_BACK : COUNTED;
  const before =
    cue.role === 'nouns' &&
    kind !== 'date' &&
    mentions.find(({ end }) => end < cue.start && link.test(text.slice(end, cue.start)));
  const after = mentions.find(({ start }) => start >= from && fitsAfter(text.slice(from, start), cue, wish));
  if (before || after || kind !== 'date' || cue.role === 'nouns') return before || after;
  // "In 2011, the company was founded".
  return mentions.find(
    ({ start, end }) =>
      /^(?:In|On) $/.test(text.slice(0, start)) && end < cue.start && !NEW_CLAUSE.test(text.slice(end + 1, cue.start)),
  );
}

/** The values that a sentence gives beside a cue for the column. */
export function cuedValues(statement: Statement, wish: Wish, language: string): Span[] {
  const isOwnMeasure = wish.stems.length > 0 && (wish.kind === 'number' || wish.kind === 'money');
  const isInColumn = (name: string) =>
    analyzerFor(language)
      .stems(name)
      .every((stem) => wish.stems.includes(stem));
  return cuesIn(statement.text, wish, language).flatMap((cue) =>
    isSaidOfSubject(statement, cue) || (isOwnMeasure && isImplied(statement, cue, isInColumn))
      ? (valueAt(statement, cue, wish) ?? [])
      : [],
  );
}
