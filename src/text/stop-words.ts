import stopword from 'stopword';
import { fold } from './words.ts';

// The library's English list lacks many function words, and holds words such as "came" that carry meaning in a question.
const ENGLISH = `a about above across after again against all almost along already also although always am among an and
another any anyone anything are around as at be because been before being below between both but by can cannot could
d did didn do does doesn doing don done during each either else etc even ever every few for from further had has have
having he her here hers herself him himself his how however i if in into is isn it its itself just ll m many may me
might more most much must my neither no nor not now of off on once one only onto or other others our ours out over own
per please quite rather re s same shall she should since so some such t than that the their theirs them themselves then
there these they this those though through thus to too toward towards under until up upon us ve versus very via vs was
wasn we were what whatever when where whether which while who whom whose why will with within without would yet you your`;

const STOP_LISTS: Record<string, string[]> = {
  en: ENGLISH.split(/\s+/),
  de: stopword.deu,
  fr: [...stopword.fra, 'a', 'd', 'l', 'qu', 'de', 'un', 'une', 'combien'],
  es: [...stopword.spa, 'qué', 'cuál', 'cuándo', 'dónde', 'quién', 'cuánto', 'cuántos', 'fue'],
  pt: stopword.por,
  it: stopword.ita,
  nl: stopword.nld,
  sv: stopword.swe,
  da: stopword.dan,
  no: stopword.nob,
  fi: stopword.fin,
  pl: stopword.pol,
  cs: stopword.ces,
  hu: stopword.hun,
  ro: stopword.ron,
  tr: stopword.tur,
  id: stopword.ind,
  vi: stopword.vie,
  ru: stopword.rus,
  uk: stopword.ukr,
  el: stopword.ell,
  ar: stopword.ara,
  fa: stopword.fas,
  he: stopword.heb,
  hi: stopword.hin,
  bn: stopword.ben,
  th: stopword.tha,
  zh: [
    ...stopword.zho,
    '什么',
    '什麼',
    '哪',
    '哪里',
    '哪些',
    '谁',
    '誰',
    '多少',
    '如何',
    '怎么',
    '为什么',
    '吗',
    '呢',
    '时候',
    '请',
  ],
  ja: [...stopword.jpn, '何', '誰', 'いつ', 'どこ', 'どの', 'なぜ', 'いくら', 'まし', 'した', 'ですか', 'ください'],
  ko: [...stopword.kor, '무엇입니까', '무엇인가요', '언제', '어디', '누구', '얼마'],
};

const STOP_WORDS = new Map(Object.entries(STOP_LISTS).map(([code, words]) => [code, new Set(words.map(fold))]));

export const stopWordsOf = (language: string): ReadonlySet<string> => STOP_WORDS.get(language) ?? new Set();
