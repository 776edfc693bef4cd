import { analyzerFor } from '../../../text/terms.ts';
import { foldedWords } from '../../../text/words.ts';
import type { Column } from '../table.ts';
import { FILLERS, KIND_WORDS, type Kind, RELATIONS, type Relation } from './relations.ts';

/** What a column wants of a sentence. */
export interface Wish {
  kind: Kind;
  relation?: Relation;
  /** Stems that the sentence must have. Without a relation, they are the cue too. */
  stems: string[];
  /** "Swedish" is wanted, not "Sweden". */
  isNationality: boolean;
}

const english = analyzerFor('en');
const NEUTRAL = new Set(english.stems(`${FILLERS} ${KIND_WORDS.map(([, words]) => words).join(' ')}`));
const DOER = /(?<!numb|quart|ti|col|sect|ord|pow|wat|gend)(?:er|or)s?$/;

const wordsOf = (text: string): string[] => foldedWords(text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '));

const kindIn = (words: string[]): Kind | undefined =>
  KIND_WORDS.find(([, signs]) => signs.split(' ').some((sign) => words.includes(sign)))?.[0];

/** A word as it is spelt comes before its stem, as "publisher" and "published" share one. */
function relationIn(words: string[]): Relation | undefined {
  const stems = english.stems(words.join(' '));
  return (
    RELATIONS.find(({ asks }) => asks.split(' ').some((word) => words.includes(word))) ??
    RELATIONS.find(({ asks }) => english.stems(asks).some((stem) => stems.includes(stem)))
  );
}

function kindOf(column: Column, relation: Relation | undefined): Kind {
  const [name, about] = [wordsOf(column.name), wordsOf(`${column.description} ${column.format ?? ''}`)];
  const stated = kindIn(name);
  if (column.type === 'number') {
    const isYear = stated === 'date' && !name.includes('per') && (relation?.kind ?? 'date') === 'date';
    if (isYear || relation?.kind === 'date') return 'date';
    return stated === 'money' || relation?.kind === 'money' ? 'money' : 'number';
  }
  if (relation?.kind === 'money' || relation?.kind === 'number') return relation.kind;
  if (stated) return stated;
  if (DOER.test(name.at(-1) ?? '') && relation?.kind !== 'place' && relation?.kind !== 'phrase') return 'agent';
  return kindIn(about.filter((word) => word !== 'by')) ?? relation?.kind ?? 'phrase';
}

function readWish(column: Column, language: string): Wish {
  // A "board member" is one of the board. A column of "members" counts them.
  const name = wordsOf(column.name).filter((word, at) => at === 0 || word !== 'member');
  const own = analyzerFor(language)
    .stems(name.join(' '))
    .filter((stem) => !NEUTRAL.has(stem));
  // The last word is the head of a name, as in "team price", unless it only gives the kind, as in "birth city".
  const heads = name.filter((word) => !kindIn([word])).reverse();
  const byName = heads.map((word) => relationIn([word])).find(Boolean) ?? relationIn(name);
  // A description helps out only a name that says little, since it may mention anything.
  const byDescription = own.length === 0 ? relationIn(wordsOf(column.description)) : undefined;
  // With no more said, a thing's country is the one that it is based in.
  const byDefault = own.length === 0 && name.includes('country') ? relationIn(['based']) : undefined;
  const relation = language === 'en' ? (byName ?? byDescription ?? byDefault) : undefined;
  // A price's period is checked when it is typed.
  const explained = new Set(
    english.stems(`${relation?.asks ?? ''} ${relation?.kind === 'money' ? 'monthly yearly month' : ''}`),
  );
  return {
    kind: kindOf(column, relation ?? byName),
    relation,
    stems: own.filter((stem) => !explained.has(stem)),
    isNationality: name.includes('nationality'),
  };
}

const wishes = new WeakMap<Column, Map<string, Wish>>();

export function wishOf(column: Column, language: string): Wish {
  const byLanguage = wishes.get(column) ?? new Map<string, Wish>();
  const wish = byLanguage.get(language) ?? readWish(column, language);
  wishes.set(column, byLanguage.set(language, wish));
  return wish;
}
