import { splitSentences } from '../../../text/sentences.ts';
import { splitWords, squeeze } from '../../../text/words.ts';
import type { Question } from '../../state.ts';
import { OPENS_A_REQUEST } from './english.ts';

type Draft = Omit<Question, 'id'>;

const BULLET = /^(?:[-*•]|\d+[.)])\s+/;
const SECOND_QUESTION =
  /(?:[,;] and|[,;] also|;) (?=(?:what|how|when|where|why) (?:is|are|was|were|do|does|did|much|many|can|should)\b)/i;
const COMPARISON =
  /^(?:please )?(?:compare|contrast|(?:a )?comparison of|how do(?:es)?(?=.* compare)|what (?:is|are) the (?:differences?|trade-?offs|pros and cons) (?:between|of)) (?<things>.+?)(?: compare)?(?:(?::| on| for| by| in terms of| regarding| across| in) (?<criteria>.+?))?[.?]?$/i;
const VERSUS = /^(?<things>[^:?]+ (?:vs\.?|versus) [^:?]+?)(?:(?::| on| for| in terms of) (?<criteria>.+?))?[.?]?$/i;
const LONGEST_SUBJECT_WORDS = 5;
const MOST_COMPARED_CELLS = 16;

const splitList = (text: string): string[] =>
  text
    .split(/,? (?:and|or|vs\.?|versus) |[,;] /i)
    .map((item) => item.replace(/^(?:the|their|its) /i, '').trim())
    .filter(Boolean);

/** "Compare A and B on price and speed" asks about each of the four pairs. */
function comparisonCells(sentence: string, context: string): Draft[] | undefined {
  const { things = '', criteria = '' } = (COMPARISON.exec(sentence) ?? VERSUS.exec(sentence))?.groups ?? {};
  const subjects = splitList(things.replace(/ (?:with|to|against) /i, ' and '));
  if (subjects.length < 2 || subjects.some((subject) => splitWords(subject).length > LONGEST_SUBJECT_WORDS))
    return undefined;
  // In "A versus B in Python", Python is the setting and not a point to compare.
  const isSetting = /^\p{Lu}\S*$/u.test(criteria) && sentence.includes(` in ${criteria}`);
  if (criteria === '' || isSetting) {
    // With no points named, the sources that compare the things themselves come first.
    const each = subjects.map((subject) => ({ text: subject, context: squeeze(`${context} In ${criteria}`), subject }));
    return [{ text: sentence, context }, ...each];
  }
  const listed = splitList(criteria);
  const aspects = listed.length * subjects.length <= MOST_COMPARED_CELLS ? listed : [criteria];
  return aspects.flatMap((aspect) =>
    subjects.map((subject) => ({ text: `${subject}: ${aspect}`, context, subject, criterion: aspect })),
  );
}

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
  const asked = sentences.filter(({ asks }) => asks).flatMap(({ sentence }) => sentence.split(SECOND_QUESTION));
  if (asked.length <= 1)
    return comparisonCells(asked[0] ?? whole, besides(asked[0] ?? whole)) ?? [{ text: whole, context: '' }];
  return asked.flatMap(
    (question) => comparisonCells(question, besides(question)) ?? { text: question, context: besides(question) },
  );
}
