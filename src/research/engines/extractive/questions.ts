import { splitSentences } from '../../../text/sentences.ts';
import { analyzerFor } from '../../../text/terms.ts';
import { splitWords, squeeze } from '../../../text/words.ts';
import type { Question } from '../../state.ts';
import { isRequestWord } from './ask.ts';
import { answerKindOf, OPENS_A_REQUEST } from './english.ts';

type Draft = Omit<Question, 'id'>;

const BULLET = /^(?:[-*•]|\d+[.)])\s+/;
const SECOND_QUESTION =
  /(?:[,;] and|[,;] also|;) (?=(?:what|how|when|where|why) (?:is|are|was|were|do|does|did|much|many|can|should)\b)/i;
const COMPARISON =
  /^(?:please )?(?:compare|contrast|(?:a )?comparison of|how do(?:es)?(?=.* compare)|what (?:is|are) the (?:differences?|trade-?offs|pros and cons) (?:between|of)) (?<things>.+?)(?: compare)?(?:(?::| on| for| by| in terms of| regarding| across| in) (?<criteria>.+?))?[.?]?$/i;
const VERSUS = /^(?<things>[^:?]+ (?:vs\.?|versus) [^:?]+?)(?:(?::| on| for| in terms of) (?<criteria>.+?))?[.?]?$/i;
const CHOICE = /^should .*?\b(?:use|choose|pick|adopt|buy|go with) (?<things>[^?]+ or [^?]+?)\??$/i;
/** The asker's situation, as in "for our shop", and the setting, as in "in Python". Neither is a point to compare. */
const SITUATION = / (?:for (?:our|my|us|an?)|if|given|when) .*?(?=,? (?:on|in terms of) [^,]+(?:,| and) |[.?]?$)/;
const SETTING = / in (?:the )?\p{Lu}[^\s,.?]*(?: \d[\d.]*\d)?(?= on | for | in terms |[.?]?$)/u;
const FACETS = /^(?:please |also )?(?:cover|include|address|consider|focus on|look at) (?<facets>.+?)\.?$/i;
/** Three or more things of a word each, as in "zip, tar and the XML modules". */
const ENUMERATION = /(?<=\s)(?:[\w.+-]+, )+[\w.+-]+,? (?:and|or) (?:the )?[\w.+-]*\w/;
const TELLS_OWN_CASE = /^(?:We|Our) /;
const LONGEST_SUBJECT_WORDS = 5;
const MOST_COMPARED_CELLS = 16;

const english = analyzerFor('en');

const splitList = (text: string): string[] =>
  text
    .split(/,? (?:and|or|vs\.?|versus) |[,;] /i)
    .map((item) => item.replace(/^(?:the|their|its) |,$/gi, '').trim())
    .filter(Boolean);

const isShortList = (items: string[]): boolean =>
  items.length > 1 && items.every((item) => splitWords(item).length <= LONGEST_SUBJECT_WORDS);

/** "Compare A and B on price and speed" asks about each of the four pairs. */
function comparisonCells(sentence: string, besides: string): Draft[] | undefined {
  const [situation = ''] = SITUATION.exec(sentence) ?? [];
  const [setting = ''] = SETTING.exec(sentence.replace(situation, '')) ?? [];
  const core = sentence.replace(situation, '').replace(setting, '');
  const { things = '', criteria = '' } =
    (COMPARISON.exec(core) ?? VERSUS.exec(core) ?? CHOICE.exec(core))?.groups ?? {};
  const subjects = splitList(things.replace(/ (?:with|to|against) /i, ' and '));
  if (!isShortList(subjects)) return undefined;
  const context = squeeze(`${setting} ${situation} ${besides}`);
  // With no points named, each thing is introduced, and then the sources that compare them are heard.
  if (criteria === '')
    return [...subjects.map((subject) => ({ text: subject, context, subject })), { text: sentence, context: besides }];
  const listed = splitList(criteria);
  const aspects = listed.length * subjects.length <= MOST_COMPARED_CELLS ? listed : [criteria];
  return aspects.flatMap((aspect) =>
    subjects.map((subject) => ({ text: `${subject}: ${aspect}`, context, subject, criterion: aspect })),
  );
}

/** "Cover price and support" names parts of the subject that the rest of the prompt gives. */
function facetsOf(sentence: string, context: string): Draft[] | undefined {
  const facets = splitList(FACETS.exec(sentence)?.groups?.facets ?? '');
  return context && isShortList(facets) ? facets.map((text) => ({ text, context, subject: text })) : undefined;
}

/** A broad question that lists its subjects is asked of each, or the best documented one would take all the room. */
function listedSubjects(sentence: string, besides: string): Draft[] | undefined {
  const [list] = ENUMERATION.exec(sentence) ?? [];
  if (!list || answerKindOf(sentence) !== 'survey') return undefined;
  const context = squeeze(`${sentence.replace(list, '')} ${besides}`);
  return [...splitList(list).map((text) => ({ text, context, subject: text })), { text: sentence, context: besides }];
}

const partsOf = (sentence: string, besides: string): Draft[] | undefined =>
  comparisonCells(sentence, besides) ?? facetsOf(sentence, besides) ?? listedSubjects(sentence, besides);

/** "What are the trade-offs?" has no subject of its own. */
const hasSubject = (sentence: string): boolean => !english.stems(sentence).every(isRequestWord);

/** Splits a prompt into the questions that it asks. Sentences that ask nothing become their context. */
export function splitQuestions(prompt: string): Draft[] {
  const text = prompt.replace(/https?:\/\/\S+/g, '').replace(/(?<=[^\s.?!:])\r?\n(?=\p{Ll})/gu, ' ');
  const sentences = text.split('\n').flatMap((line) => {
    const item = line.trim().replace(BULLET, '');
    const isListed = item !== line.trim();
    return splitSentences(item).map(({ start, end }) => {
      const sentence = squeeze(item.slice(start, end));
      return {
        sentence,
        asks: (isListed || /[?？؟]$/.test(sentence) || OPENS_A_REQUEST.test(sentence)) && !sentence.endsWith(':'),
      };
    });
  });
  const whole = squeeze(text) || squeeze(prompt);
  const besides = (question: string) => squeeze(whole.replace(question, ''));
  const asked = sentences
    .filter(({ asks, sentence }) => asks && hasSubject(sentence))
    .flatMap(({ sentence }) => sentence.split(SECOND_QUESTION));
  // "We run a shop" is the asker's case, and counts for less than what they ask.
  const [first = whole] = asked;
  if (asked.length <= 1 && !TELLS_OWN_CASE.test(besides(first)))
    return partsOf(first, besides(first)) ?? [{ text: whole, context: '' }];
  return asked.flatMap(
    (question) => partsOf(question, besides(question)) ?? { text: question, context: besides(question) },
  );
}
