import type { Span } from '../../../text/words.ts';
import { namesIn } from './mentions.ts';

/** A sentence that speaks of the subject. The spans inside it count from its start. */
export interface Statement extends Span {
  text: string;
  /** Every place where it refers to the subject. */
  references: Span[];
  /** The reference that is the sentence's grammatical subject. */
  topic?: Span;
  /** It is the first to say what the subject is. */
  isIntroduction: boolean;
  /** It is the subject's own page that speaks here, and not of another. */
  isOwnVoice: boolean;
}

const RELATIVE = [
  '(?:grand|step|half-)?(?:father|mother|parents?|sons?|daughters?|child|children|brothers?|sisters?)',
  'wife|husband|uncle|aunt|cousin|predecessor|successor|sequel|remake|subsidiar(?:y|ies)',
  '(?:partner|rival|competitor|supplier|customer|client|investor|founder)s?',
].join('|');
const OWNED_RELATIVE = new RegExp(`^(?:['’]s)? (?:[\\w-]+ ){0,2}(?:${RELATIVE})\\b`, 'i');
/** After these words, a sentence is speaking of something else. */
const TURN = new RegExp(
  [
    `\\b(?:${RELATIVE}|based on|acquired|bought|merged with|part of|member of|follow-up to|after)\\b(?!.* and (?:was |is |has )?$)`,
    '\\p{Lu}[\\p{L}.]*["”)]?,? (?:who|which|whose|where)\\b',
    '(?:[,;] (?:and |but )?|\\b(?:while|whereas|when|although|said|says) )(?:\\p{Lu}[\\p{L}.]* |the \\w+ )+(?:was|is|were|has|had|employs)\\b',
    '\\b(?:with|for|to) (?:\\p{Lu}\\p{L}* ?)+, an? ',
    '\\b(?:serves?|helps?|supports?|(?:works?|built|made|designed) (?:with|for))\\b(?!.* and $)',
  ].join('|'),
  'u',
);
const NOT_A_FACT =
  /(?:\b(?:not|never|no longer|will|would|could|might|may|former|formerly|previously|once|(?:plan|aim|hope|expect|schedule|intend|rumou?r)\w* to)|n['’]t) (?:\w+ ){0,2}$|\b(?:re|ex)-$/;

export const isPossessive = (text: string, { start, end }: Span): boolean =>
  /^(?:his|her|its|our|their)$/i.test(text.slice(start, end)) || /^['’]s\b/.test(text.slice(end));

/** Whether the words after "his" or "Acme's" name someone else: "father", "largest customer". */
export const namesRelative = (rest: string): boolean => OWNED_RELATIVE.test(rest);

/** "founded Acme", "CEO of Acme", "Acme's revenue", "Acme, which was founded". */
function isBeside(text: string, reference: Span, cue: Span): boolean {
  const owns = isPossessive(text, reference);
  if (reference.start >= cue.end)
    return !owns && /^ (?:of |at )?(?:the )?["“]?$/.test(text.slice(cue.end, reference.start));
  const gap = text.slice(reference.end, cue.start);
  if (owns) return /^(?:['’]s)? (?:(?:annual|current|total|global|corporate|\d{4}|[\w-]+ and) )?$/.test(gap);
  const isObject = /\b(?:of|to|with|for|by|from) (?:the )?$/.test(text.slice(0, reference.start));
  return !isObject && /^,? (?:which |who )?(?:was |is |are |were )?$/.test(gap);
}

/** On a company's own page, "The free trial lasts 14 days" needs no "we". It must name nothing but `isExpected` names. */
export function isImplied(
  { text, references, isOwnVoice }: Statement,
  cue: Span,
  isExpected: (name: string) => boolean,
): boolean {
  const before = text.slice(0, cue.start);
  if (!isOwnVoice || !/^(?:The|Our|Every|Each|All) /.test(text) || NOT_A_FACT.test(before) || TURN.test(before))
    return false;
  return namesIn(before).every(
    ({ start, end }) =>
      start === 0 || isExpected(text.slice(start, end)) || references.some((own) => own.start === start),
  );
}

/** Whether the word at `cue` says something of the subject, and says it as a fact. */
export function isSaidOfSubject({ text, references, topic }: Statement, cue: Span): boolean {
  const before = text.slice(0, cue.start);
  if (NOT_A_FACT.test(before)) return false;
  if (references.some((reference) => isBeside(text, reference, cue))) return true;
  const isOfficeElsewhere =
    /(?:er|or|CEO)s?$/.test(text.slice(cue.start, cue.end)) && /^ (?:of|at) \p{Lu}/u.test(text.slice(cue.end));
  if (!topic || isOfficeElsewhere) return false;
  return !TURN.test(cue.start < topic.start ? before : text.slice(topic.end, cue.start));
}
