import type { ParsedDocument } from '../../../documents/document.ts';
import { splitSentences } from '../../../text/sentences.ts';
import { foldedWords, type Span } from '../../../text/words.ts';
import type { Subject } from '../table.ts';
import { namesIn } from './mentions.ts';

export type Text = Pick<ParsedDocument, 'text' | 'blocks'>;

/** A sentence that speaks of the subject. */
export interface Statement extends Span {
  text: string;
  /** Every place where it refers to the subject. */
  references: Span[];
  /** The reference that is the sentence's grammatical subject. */
  topic?: Span;
  /** It is the first to say what the subject is. */
  isIntroduction: boolean;
}

const RELATIVE =
  '(?:grand|step|half-)?(?:father|mother|parents?|sons?|daughters?|child|children|brothers?|sisters?|wife|husband|uncle|aunt|cousin)|partners?|rivals?|competitors?|subsidiar(?:y|ies)|suppliers?|customers?|clients?|investors?|predecessor|successor|sequel|remake|founders?';
const OF_ANOTHER = new RegExp(`^(?:['’]s)? (?:[\\w-]+ ){0,2}(?:${RELATIVE})\\b`, 'i');
/** What may stand before a sentence's subject: "In 1990", "Founded by Ada Lin,". */
const OPENING =
  /^(?:["“]|The |(?:In|On|Since|By|As of) [\w ,]{0,16}\d{4} (?:the )?|(?:Today|Now|Later) |(?:\w+(?:ed|ing|ly)|Born|Built|Set|Led|Written|In|On|At|After|As|Since|With|From|Today|Now|An?|Although|While|Following)\b.*, (?:and )?(?:the )?["“]?)?$/;
const LEGAL_FORM = ',? (?:Inc|Ltd|LLC|GmbH|AG|SA|plc|Corp|Corporation|Co|Limited)\\b\\.?';
const SAME_THING = ['company firm business', 'song track single', 'film movie', 'series show'].map((words) => words.split(' '));
const COPULA = /\b(?:is|was|are|were) (?:an?|the|one of) /;

const literal = (words: string): string => words.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/['’]/g, "['’]");
const bare = (name: string): string =>
  name
    .replace(/ ?\(.*\)$/, '')
    .replace(new RegExp(`${LEGAL_FORM}$`), '')
    .replace(/^the /i, '');

function find(text: string, alternatives: string[]): Span[] {
  if (alternatives.length === 0) return [];
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${alternatives.join('|')})(?![\\p{L}\\p{N}])`, 'giu');
  return [...text.matchAll(pattern)].map(({ 0: words, index }) => ({ start: index, end: index + words.length }));
}

/** "Acme" in "Acme Labs" or "Lin" in "Bo Lin" is someone else. */
const standsAlone = (text: string, { start, end }: Span): boolean =>
  /^[^\p{Ll}]|^.+\p{Lu}/u.test(text.slice(start, end)) &&
  !/^ \p{Lu}/u.test(text.slice(end, end + 2)) &&
  !/(?<!^)\b(?!The )\p{Lu}\p{Ll}+ $/u.test(text.slice(Math.max(0, start - 30), start));

/** The nouns by which later sentences may call it: "the orchestra", after "X is an orchestra based in Oslo". */
function classNouns(introduction: string, names: string[]): string[] {
  const definition = introduction.split(COPULA)[1]?.split(/,| (?:by|from|in|of|for|that|which|who|with|\w+ed) /)[0] ?? '';
  const nouns = [...foldedWords(definition).slice(-2), ...names.flatMap((name) => foldedWords(name).filter((word) => word.length > 3))];
  return [...nouns, ...SAME_THING.filter((group, at) => at === 0 || group.some((noun) => nouns.includes(noun))).flat()];
}

function readStatements({ text, blocks }: Text, subject: Subject): Statement[] {
  const names = subject.names.map(bare).filter(Boolean);
  const named = names.map((name) => `${literal(name)}(?:${LEGAL_FORM})?`);
  const nameWords = new Set(names.flatMap(foldedWords));
  const isPerson = /\b(?:he|she|born)\b/i.test(text.slice(0, 1500)) && !/\b(?:it|we) (?:is|was|are)\b/i.test(text.slice(0, 600));
  const short = subject.ownsDocument ? names.flatMap((name) => name.split(' ').at(isPerson ? -1 : 0) ?? []).filter((word) => word.length > 2).map(literal) : [];
  const statements: Statement[] = [];
  let nouns = classNouns('', names);
  let isIntroduced = false;
  let isOnTopic = subject.ownsDocument;

  for (const block of blocks.filter(({ kind }) => kind === 'paragraph' || kind === 'item')) {
    for (const span of splitSentences(text.slice(block.start, block.end))) {
      const [start, end] = [block.start + span.start, block.start + span.end];
      const sentence = text.slice(start, end);
      const references = find(sentence, [...named, ...short]).filter((name) => standsAlone(sentence, name) || (name.start === 0 && names.includes(sentence.slice(0, name.end)) && /^ \(/.test(sentence.slice(name.end))));
      const opener = namesIn(sentence).find((name) => /^(?:The )?$/.test(sentence.slice(0, name.start)));
      if (subject.ownsDocument) {
        // An introduction often gives a fuller name than the one that it goes by.
        const fullName = /^[^(,]{1,80}?(?=,? \(|,| (?:is|was) )/.exec(sentence)?.[0] ?? '';
        const shared = foldedWords(fullName).filter((word) => nameWords.has(word)).length;
        if (statements.length === 0 && shared >= Math.min(2, nameWords.size) && !/['’]s /.test(fullName))
          references.unshift({ start: 0, end: fullName.length });
        // In quotation marks, "we" is whoever is being quoted.
        const own = /^["“]/.test(text.slice(block.start, block.start + 1)) || /["“]/.test(sentence) ? [] : ['we', 'our'];
        const pronouns = isOnTopic ? (isPerson ? ['he', 'she', 'his', 'her'] : ['it', 'its', 'they', 'their']) : [];
        references.push(...find(sentence, [...own, ...pronouns, ...nouns.map((noun) => `(?:the|this) ${noun}`)]));
      }
      references.sort((a, b) => a.start - b.start || b.end - a.end);
      const first = references.find((reference) => OPENING.test(sentence.slice(0, reference.start)));
      const isPossessive = first && /^(?:his|her|its|our|their)$|['’]s$/i.test(sentence.slice(first.start, first.end + 2).replace(/ .?$/, ''));
      const topic = isPossessive ? undefined : first;
      if (topic) isOnTopic = true;
      else if (first ? OF_ANOTHER.test(sentence.slice(first.end)) : opener && /^,| (?:is|was) /.test(sentence.slice(opener.end, opener.end + 5))) isOnTopic = false;
      if (references.length === 0) continue;
      const isIntroduction: boolean = !isIntroduced && topic !== undefined && (COPULA.test(sentence) || /^ \(/.test(sentence.slice(topic.end)));
      if (isIntroduction) nouns = classNouns(sentence, names);
      isIntroduced ||= isIntroduction;
      statements.push({ start, end, text: sentence, references, topic, isIntroduction });
    }
  }
  return statements;
}

const latest = new WeakMap<Text, { key: string; statements: Statement[] }>();

/** The sentences that speak of the subject. They are kept, as each column of a row asks for the same ones. */
export function statementsAbout(document: Text, subject: Subject): Statement[] {
  const key = JSON.stringify(subject);
  const kept = latest.get(document);
  if (kept?.key === key) return kept.statements;
  const statements = readStatements(document, subject);
  latest.set(document, { key, statements });
  return statements;
}

/** After these words, a sentence is speaking of something else. */
const TURNS = new RegExp(
  [
    `\\b(?:${RELATIVE}|based on|acquired|bought|merged with|part of|member of|follow-up to|after)\\b(?!.* and (?:was |is |has )?$)`,
    '\\p{Lu}[\\p{L}.]*["”)]?,? (?:who|which|whose|where)\\b',
    '(?:[,;] (?:and |but )?|\\b(?:while|whereas|when|although|said|says) )(?:\\p{Lu}[\\p{L}.]* |the \\w+ )+(?:was|is|were|has|had)\\b',
  ].join('|'),
  'u',
);
const UNSURE =
  /(?:\b(?:not|never|no longer|will|would|could|might|may|formerly|previously|once|(?:plan|aim|hope|expect|schedule|intend|rumou?r)\w* to)|n['’]t) (?:\w+ ){0,2}$|\bre-$/;

/** Whether the word at `cue` says something of the subject, and says it as a fact. */
export function isSaidOfSubject({ text, references, topic }: Statement, cue: Span): boolean {
  const [before, after] = [text.slice(0, cue.start), text.slice(cue.end)];
  if (UNSURE.test(before)) return false;
  const isBeside = references.some(({ start, end }) => {
    if (start >= cue.end) return /^ (?:of |at )?(?:the )?["“]?$/.test(text.slice(cue.end, start)) && !OF_ANOTHER.test(text.slice(end).replace(/^ .*/, '')) && !/^(?:his|her|its|our|their)$/i.test(text.slice(start, end));
    const gap = text.slice(end, cue.start);
    const owns = /^['’]s/.test(gap) || /^(?:his|her|its|our|their)$/i.test(text.slice(start, end));
    if (owns) return /^(?:['’]s)? (?:(?:annual|current|total|global|corporate|[\w-]+ and) )?$/.test(gap);
    return /^,? (?:which |who )?(?:was |is |are |were )?$/.test(gap) && !/\b(?:of|to|with|for|by|from) (?:the )?$/.test(text.slice(0, start));
  });
  if (isBeside) return true;
  if (!topic || /^ (?:of|at) \p{Lu}/u.test(after) && /(?:er|or|CEO|officer)s?$/.test(text.slice(cue.start, cue.end))) return false;
  return !TURNS.test(cue.start < topic.start ? before : text.slice(topic.end, cue.start));
}
