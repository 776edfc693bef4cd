import { fold, type Span } from '../../text/words.ts';
import { rowsOf } from './fault.ts';

export interface Numeral extends Span {
  /** More than one where the writing is ambiguous, as "1.200" is outside English. */
  values: number[];
  /** The digits as written, or nothing for a number in words. */
  digits?: string;
  scale: number;
}

/** Each language's words, counting up from zero. */
const COUNTING: Record<string, string> = {
  en: `zero|one first single once|two second twice both double doubled pair|three third triple tripled|four fourth
five fifth|six sixth|seven seventh|eight eighth|nine ninth|ten tenth decade|eleven eleventh|twelve twelfth dozen
thirteen thirteenth|fourteen fourteenth|fifteen fifteenth|sixteen sixteenth|seventeen seventeenth
eighteen eighteenth|nineteen nineteenth|twenty twentieth`,
  de: 'null|ein eine eins|zwei|drei|vier|funf|sechs|sieben|acht|neun|zehn|elf|zwolf',
  fr: 'zero|un une|deux|trois|quatre|cinq|six|sept|huit|neuf|dix|onze|douze',
  es: 'cero|un una uno|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|once|doce',
  pt: 'zero|um uma|dois duas|tres|quatro|cinco|seis|sete|oito|nove|dez|onze|doze',
  it: 'zero|un una uno|due|tre|quattro|cinque|sei|sette|otto|nove|dieci|undici|dodici',
  nl: 'nul|een|twee|drie|vier|vijf|zes|zeven|acht|negen|tien|elf|twaalf',
  ru: 'ноль|один одна|два две двух|три трех|четыре четырех|пять пяти|шесть шести|семь семи|восемь|девять|десять',
};
const TENS = 'thirty forty fifty sixty seventy eighty ninety'.split(' ');
const WORDS = new Map(
  Object.entries(COUNTING).map(([language, table]) => {
    const counted = rowsOf(table).flatMap((words, value) => words.map((word) => [word, value] as const));
    return [language, new Map([...counted, ...TENS.map((word, at) => [word, 30 + at * 10] as const)])];
  }),
);

const SCALES: [number, string][] = [
  [1e12, 'trillion|tn|billionen|billones|трлн|триллион\\p{L}*|万亿|兆|조'],
  [
    1e9,
    'billion|bn|mrd|mds?|mill?i?ard\\p{L}*|miljard\\p{L}*|mil m[ií]l+(?:ones|hões)|bilh\\p{L}+|млрд|миллиард\\p{L}*',
  ],
  [1e8, '亿|億|억'],
  [1e7, 'crores?|千万'],
  [1e6, 'mill?i[oó]n\\p{L}{0,2}|mill[oó]n(?:es)?|milh(?:ão|ões)|miljo\\p{L}+|mn|mio|mln|млн|миллион\\p{L}*|百万'],
  [1e5, 'lakhs?'],
  [1e4, '万|萬|만'],
  [1e3, 'thousand|tausend|mille|mila?|duizend|тыс\\p{L}*|千|천'],
  [100, 'hundred'],
  [12, 'dozen'],
];
const SCALE = new RegExp(`[ -]?(?:${SCALES.map(([, words]) => `(${words})`).join('|')})(?![a-zа-я])`, 'iuy');
const SCALE_LETTERS: Record<string, number> = { k: 1e3, K: 1e3, m: 1e6, M: 1e6, b: 1e9, B: 1e9, T: 1e12 };
const HAN_DIGITS = '〇一二三四五六七八九';
const HAN_PLACES: Record<string, number> = { 十: 10, 百: 100, 千: 1000 };
const TOKEN =
  /\d{1,3}(?:[ '’]\d{3}){1,5}(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\p{L}\d.)\]])\.\d+|[〇一二两三四五六七八九十][〇一二三四五六七八九十百千]{0,7}|[\p{sc=Latin}\p{sc=Cyrillic}]+/gu;
/** The zero of each script with digits of its own: Arabic, Persian, Devanagari, Bengali and Thai. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];

export const knowsNumberWords = (language: string): boolean => WORDS.has(language);

/** The text with every script's digits as 0 to 9, and ordinary spaces. */
export const withPlainDigits = (text: string): string =>
  text
    .replace(/[⁰¹²³⁴-⁹]+/g, (raised) => `^${raised}`)
    .normalize('NFKC')
    .replace(/(?![0-9])\p{Nd}/gu, (digit) => {
      const value = ZEROS.map((zero) => digit.charCodeAt(0) - zero).find((value) => value >= 0 && value <= 9);
      return String(value ?? digit);
    });

function valuesOf(digits: string, language: string): number[] {
  const bare = digits.replace(/[ '’]/g, '');
  const english = /^(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?$/.test(bare)
    ? [Number(bare.replaceAll(',', ''))]
    : [];
  const continental = /^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$/.test(bare)
    ? [Number(bare.replaceAll('.', '').replace(',', '.'))]
    : [];
  return language === 'en' && english.length > 0 ? english : [...english, ...continental];
}

function hanValue(written: string): number {
  let [total, digit] = [0, 0];
  for (const sign of written.replace('两', '二')) {
    const place = HAN_PLACES[sign];
    if (place) total += (digit || 1) * place;
    digit = place ? 0 : digit * 10 + HAN_DIGITS.indexOf(sign);
  }
  return total + digit;
}

function scaleAt(text: string, { start, end }: Span): { scale: number; end: number } {
  SCALE.lastIndex = end;
  const word = SCALE.exec(text);
  if (word) {
    const rest = scaleAt(text.slice(0, end + 60), { start, end: end + word[0].length });
    return { scale: (SCALES[word.slice(1).findIndex(Boolean)]?.[0] ?? 1) * rest.scale, end: rest.end };
  }
  const letter = /^[kKmMbBT](?![\p{L}\d])/u.exec(text.slice(end, end + 2))?.[0] ?? '';
  // "5m" is a length, unless it is money.
  const isLength = letter === 'm' && !/\p{Sc}/u.test(text.charAt(start - 1));
  const scale = isLength ? undefined : SCALE_LETTERS[letter];
  return scale ? { scale, end: end + 1 } : { scale: 1, end };
}

/** Whether a number goes on from the one before it, as in "twenty-five" and "1億2000万". */
function continues(text: string, last: Numeral, next: Numeral): boolean {
  const gap = text.slice(last.end, next.start);
  const [before = 0, value = 0] = [last.values[0], next.values[0]];
  if (last.digits || next.digits) return gap === '' && value < last.scale;
  if (last.scale > 1) return /^(?: | and |)$/.test(gap) && value < last.scale;
  return /^[ -]$/.test(gap) && before >= 20 && before % 10 === 0 && value / next.scale < 10;
}

/** The numbers of a text with plain digits, in digits or in words. */
export function findNumerals(text: string, language: string): Numeral[] {
  const numerals: Numeral[] = [];
  for (const { 0: token, index: start } of text.matchAll(TOKEN)) {
    const last = numerals.at(-1);
    if (last && start < last.end) continue;
    const digits = /\d/.test(token) ? token : undefined;
    const isArticle = /^an?$/i.test(token);
    const spelled = /^\p{sc=Han}/u.test(token)
      ? hanValue(token)
      : isArticle
        ? 1
        : WORDS.get(language)?.get(fold(token));
    if (!digits && spelled === undefined) continue;
    const { scale, end } = scaleAt(text, { start, end: start + token.length });
    if (isArticle && scale === 1) continue;
    const bare = digits ? valuesOf(digits, language) : [spelled ?? 0];
    const next = { start, end, digits, scale, values: bare.map((value) => value * scale) };
    if (last && continues(text, last, next)) {
      const [before = 0, value = 0] = [last.values[0], next.values[0]];
      Object.assign(last, { end, scale, values: [(scale > last.scale ? before * scale : before) + value] });
    } else numerals.push(next);
  }
  return numerals;
}
