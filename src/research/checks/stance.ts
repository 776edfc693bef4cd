import { splitSentences } from '../../text/sentences.ts';
import { analyzerFor } from '../../text/terms.ts';
import type { Fault, Text } from './fault.ts';

const anyOf = (spaced: string, unspaced = '(?!)'): RegExp =>
  new RegExp(
    `(?<![\\p{L}\\d-])(?:${spaced.trim().split(/\s+/).join('|').replaceAll('_', ' ')})(?![\\p{L}\\d-])|${unspaced}`,
    'iu',
  );

const NEGATIONS: Record<string, RegExp> = {
  en: anyOf(`not(?!_only|_just|_until|_least) no(?!\\._?\\d|_(?:more|less|fewer|later)_than) never neither nor none nobody nothing
    cannot \\p{L}+n['’]t without unable incapable fail(?:s|ed)?_to refus(?:es|ed)_to yet_to`),
  de: anyOf('nicht(?!_nur) kein\\p{L}{0,2} nie niemals nichts ohne weder'),
  fr: anyOf('pas(?!_seulement) jamais aucune? rien sans ni'),
  es: anyOf('no(?!_s[oó]lo) nunca jamás ning[uú]n[oa]? nada sin ni'),
  pt: anyOf('não nunca nenhuma? nada sem nem'),
  it: anyOf('non(?!_solo) mai nessun[oa]? senza'),
  nl: anyOf('niet geen nooit zonder'),
  sv: anyOf('inte ingen inga aldrig utan'),
  pl: anyOf('nie nigdy bez'),
  ru: anyOf('не(?!_только) нет никогда без ни'),
  uk: anyOf('не немає ніколи без'),
  ar: anyOf('لا لم لن ليس'),
  hi: anyOf('नहीं'),
  zh: /不(?![仅僅但过過同断少])|没|沒|未(?![来來])|无法|無法/u,
  ja: /ない|ません|なかった/u,
  ko: /않|없|못|아니/u,
};
/** Words that deny without a "not", so that "lacks" may stand for "does not have". */
const IMPLIED =
  anyOf(`lack\\p{L}* absen\\p{L}+ fail\\p{L}* refus\\p{L}+ den(?:y|ies|ied) reject\\p{L}* declined? free instead rather
  un(?!der|i|til)\\p{L}{4,} non-?\\p{L}+ in(?:effective|sufficient|compatible|dependent\\p{L}*|active|valid) impossible
  \\p{L}{3,}less stopped ceased dropped removed banned prohibit\\p{L}+ forbid\\p{L}* disabled except exclud\\p{L}+ optional`);
const DOUBTS = anyOf(
  `may(?!_\\d)(?<!(?:\\d|in|of)_may) might could(?!_not) possibly perhaps probably likely allegedly reportedly supposedly apparently potentially
  rumou?red (?:appears?|seems?|expected|believed|thought|plans?|planned)_to
  könnten? möglicherweise vielleicht vermutlich angeblich wahrscheinlich pourrai(?:t|ent) peut-être probablement
  podrían? quizás? posiblemente probablemente talvez potrebbe forse возможно вероятно`,
  '可能(?![なで])|或许|据称|かもしれ',
);
const CAUTIONS =
  anyOf(`can would should suggest\\p{L}* possib\\p{L}+ potential expect\\p{L}* plan\\p{L}* intend\\p{L}* aims? alleg\\p{L}+
  claim\\p{L}* report\\p{L}* sa(?:ys?|id) according estimat\\p{L}+ forecast\\p{L}* project(?:s|ed) predict\\p{L}* believ\\p{L}+ if
  kann können soll\\p{L}* peu(?:t|vent) pueden? может могут`);
const EXCLUSIVES = anyOf('(?<!not_)only solely exclusively sole alone');
const CLAUSE_END =
  /[,;:()，；、](?!\d)|\s(?:--|[-–—]|but|while|whereas|although|though|which|who|because|and|aber|sondern|mais|pero)\s/iu;
/** Languages whose negation may follow what it denies. */
const DENIES_BACKWARDS = new Set(['de', 'nl', 'ja', 'ko', 'hi']);
/** How many terms a negation or a hedge is taken to govern. */
const REACH = 3;

const clausesOf = (sentence: string): string[] => sentence.split(CLAUSE_END);
const shareIn = (stems: string[], known: string[]): number =>
  stems.length === 0 ? 0 : stems.filter((stem) => known.includes(stem)).length / stems.length;

/** Whether a word of one kind governs, in one sentence, what the other says with no word of the `excusing` kinds. */
function isOneSided(marked: string, plain: string, mark: RegExp, excusing: RegExp[], language: string): boolean {
  const { stems } = analyzerFor(language);
  return clausesOf(marked).some((clause) => {
    const found = mark.exec(clause);
    if (!found) return false;
    const after = stems(clause.slice(found.index + found[0].length)).slice(0, REACH);
    const before = stems(clause.slice(0, found.index)).slice(-REACH);
    const governed = DENIES_BACKWARDS.has(language) && after.length === 0 ? before : after;
    const echoes = clausesOf(plain).filter((other) => shareIn(governed, stems(other)) >= 0.5);
    // The same sentence may also say it plainly: "it works on Linux, and does not work on Windows".
    const isAlsoPlain = (echo: string) =>
      clausesOf(marked).some(
        (other) =>
          !mark.test(other) &&
          shareIn(stems(echo), stems(other)) >= shareIn(stems(echo), stems(clause)) &&
          shareIn(governed, stems(other)) >= 0.5,
      );
    return (
      echoes.length > 0 && echoes.every((echo) => !excusing.some((words) => words.test(echo)) && !isAlsoPlain(echo))
    );
  });
}

function clash(statement: string, sentence: string, language: string): Fault | undefined {
  const negation = NEGATIONS[language];
  if (negation) {
    const excusing = [negation, IMPLIED];
    if (isOneSided(statement, sentence, negation, excusing, language))
      return { kind: 'negation', message: 'It denies what its evidence affirms.' };
    if (isOneSided(sentence, statement, negation, excusing, language))
      return { kind: 'negation', message: 'It affirms what its evidence denies.' };
  }
  if (!DOUBTS.test(statement) && !CAUTIONS.test(statement) && isOneSided(sentence, statement, DOUBTS, [], language))
    return { kind: 'hedge', message: 'It states as a fact what its evidence gives with a doubt.' };
  return undefined;
}

/** A flipped negation or a dropped hedge, against the sentences of the evidence that are closest to the statement. */
export function stanceFaults(statement: Text, evidence: Text): Fault[] {
  const { stems } = analyzerFor(statement.language);
  const sentencesOf = ({ text }: Text) => splitSentences(text).map(({ start, end }) => text.slice(start, end));
  const sentences = sentencesOf(evidence).map((text) => ({ text, stems: stems(text) }));
  return sentencesOf(statement).flatMap((said) => {
    const wanted = stems(said);
    const shares = sentences.map((sentence) => shareIn(wanted, sentence.stems));
    const best = shares.reduce((most, share) => Math.max(most, share), 1 / 3);
    const clashes = sentences
      .filter((_, at) => shares[at] === best)
      .map(({ text }) => clash(said, text, statement.language));
    return clashes.every(Boolean) ? (clashes[0] ?? []) : [];
  });
}

/** Whether a statement denies or excludes something, where its evidence does nothing of the kind. */
export function overreaches({ text, language }: Text, evidence: string): boolean {
  const negation = NEGATIONS[language];
  if (negation?.test(text) && !negation.test(evidence) && !IMPLIED.test(evidence)) return true;
  return EXCLUSIVES.test(text) && !EXCLUSIVES.test(evidence);
}

/** A short text's language is easily mistaken, and English is the guess when there is nothing to go by. */
export const holdsDenial = (text: string, language: string): boolean =>
  (language === 'en' ? Object.values(NEGATIONS) : [NEGATIONS[language], NEGATIONS.en]).some((it) => it?.test(text));
