import { stopWordsOf } from './stop-words.ts';
import { fold, type Span, splitWords, type Word } from './words.ts';

export interface Name extends Span {
  text: string;
}

/** Lower-case words that stand inside names, as in "Bank of England" and "Vincent van Gogh". */
const JOINERS = new Set('of the de del della di da do dos du des la le van von der den el al bin ibn y s'.split(' '));
const CALENDAR =
  /^(january|february|march|april|may|june|july|august|september|october|november|december|(mon|tues|wednes|thurs|fri|satur|sun)day)$/;
/** Scripts with no capitals mark names in other ways: title brackets, katakana, dotted transliterations. */
const MARKED = /(?<=[《「『])[^《》「」『』\n]{2,30}(?=[》」』])|[\p{sc=Katakana}ー・]{3,}/gu;
const QUOTED = /(?<=["“])\p{Lu}[^"“”\n]{1,58}[^\s"“”,.](?=[,.]?["”])/gu;

const isCapitalised = (word: Word): boolean => /^\p{Lu}|^\p{Ll}+\p{Lu}/u.test(word.text);

function isJoined(text: string, left: Word, right: Word): boolean {
  const gap = text.slice(left.end, right.start);
  return /^(?: |[-'’.]| & )$/.test(gap) || (gap === '. ' && left.text.length <= 2);
}

function capitalisedRuns(sentence: string): Word[][] {
  const runs: Word[][] = [];
  let run: Word[] = [];
  for (const word of splitWords(sentence)) {
    const last = run.at(-1);
    const fits = isCapitalised(word) || JOINERS.has(word.text) || /^\d{1,3}$/.test(word.text);
    const isPossessive = word.text === 's';
    if (last && fits && !isPossessive && isJoined(sentence, last, word)) {
      run.push(word);
    } else {
      run = isCapitalised(word) ? [word] : [];
      if (run.length > 0) runs.push(run);
    }
  }
  return runs;
}

/**
 * The names in one sentence, in order. A lone capitalised word that opens the sentence is a name only when
 * `mayOpen` says so, since every sentence opens with a capital.
 */
export function findNames(
  sentence: string,
  language: string,
  mayOpen: (word: string) => boolean = () => false,
): Name[] {
  const stopWords = stopWordsOf(language);
  const opening = sentence.search(/[\p{L}\p{N}]/u);
  const marked = [...sentence.matchAll(MARKED), ...sentence.matchAll(QUOTED)].map(({ 0: text, index }) => ({
    text,
    start: index,
    end: index + text.length,
  }));
  const isFiller = (word: Word | undefined) =>
    word !== undefined &&
    (JOINERS.has(word.text) || (stopWords.has(fold(word.text)) && !/^\p{Lu}{2,}$/u.test(word.text)));

  const capitalised = capitalisedRuns(sentence).flatMap((run) => {
    while (isFiller(run[0])) run.shift();
    while (JOINERS.has(run.at(-1)?.text ?? '')) run.pop();
    const [first, last] = [run[0], run.at(-1)];
    if (!first || !last || last.end - first.start < 2) return [];
    if (run.every((word) => CALENDAR.test(fold(word.text)) || /^\d+$/.test(word.text))) return [];
    if (run.length === 1 && first.start === opening && /^\p{Lu}\p{Ll}*$/u.test(first.text) && !mayOpen(first.text))
      return [];
    if (marked.some(({ start, end }) => first.start >= start && last.end <= end)) return [];
    return [{ text: sentence.slice(first.start, last.end), start: first.start, end: last.end }];
  });
  return [...marked, ...capitalised].sort((a, b) => a.start - b.start);
}
