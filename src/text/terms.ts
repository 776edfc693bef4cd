import { stemmer } from 'stemmer';
import { stopWordsOf } from './stop-words.ts';
import { fold, isUnspaced, splitWords, type Word } from './words.ts';

/** A word that carries meaning, with the form under which it is matched. */
export interface Term extends Word {
  stem: string;
}

/** Forms that no suffix rule joins. */
const IRREGULAR = new Map(
  `born birth|die died dies dying death|write wrote written writer|sing sang sung singer|build built|make made maker|
win won winner|lead led leader|sell sold|buy bought|pay paid|hold held|begin began begun|child children|woman women|
man men|run ran|grow grew grown growth|teach taught|speak spoke spoken|marry marriage|choose chose chosen|lose lost loss`
    .split('|')
    .map((forms) => forms.trim().split(' '))
    .flatMap((forms) => forms.map((form) => [form, forms[0] ?? form] as const)),
);

/** Cutting words short matches inflections about as well as a stemmer does, in languages that have none here. */
const PREFIX_LETTERS = 6;
const HANGUL_PREFIX_SYLLABLES = 2;
const CACHED_WORDS = 50_000;

function stemOf(word: string, language: string): string {
  if (/\d/.test(word) || isUnspaced(word)) return word;
  if (/^\p{sc=Hangul}/u.test(word)) return word.slice(0, HANGUL_PREFIX_SYLLABLES);
  if (language !== 'en') return word.replace(/(?<=.{4})[aeiosаеиоуыя]$/u, '').slice(0, PREFIX_LETTERS);
  // The doer joins the deed: "director" and "directed".
  return stemmer(IRREGULAR.get(word) ?? word).replace(/(?<=.{5})(or|er)$/, '');
}

/** Turns text into terms, by the rules of one language. A prompt and its sources must share one. */
export interface Analyzer {
  language: string;
  terms(text: string): Term[];
  stems(text: string): string[];
}

const analyzers = new Map<string, Analyzer>();

export function analyzerFor(language: string): Analyzer {
  const analyzer = analyzers.get(language) ?? createAnalyzer(language);
  analyzers.set(language, analyzer);
  return analyzer;
}

function createAnalyzer(language: string): Analyzer {
  const stopWords = stopWordsOf(language);
  const cache = new Map<string, string>();

  function stemOrBlank(word: string): string {
    let stem = cache.get(word);
    if (stem === undefined) {
      const folded = fold(word);
      const isAcronym = /^[A-Z]{2,3}$/.test(word) && !/^(AND|THE|OR|OF|IN|TO|FOR|NOT)$/.test(word);
      stem = stopWords.has(folded) && !isAcronym ? '' : stemOf(folded, language);
      if (cache.size >= CACHED_WORDS) cache.clear();
      cache.set(word, stem);
    }
    return stem;
  }

  function terms(text: string): Term[] {
    const found: Term[] = [];
    for (const { text: word, start, end } of splitWords(text)) {
      const stem = stemOrBlank(word);
      if (stem) found.push({ text: word, start, end, stem });
    }
    return found;
  }

  return { language, terms, stems: (text) => terms(text).map((term) => term.stem) };
}
