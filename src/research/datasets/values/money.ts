/** Longer signs come first, so that "CA$" is not read as "$". */
const SIGNS: [RegExp, string][] = [
  [/\bCA?\$|canadian dollar/i, 'CAD'],
  [/\bAU?\$|australian dollar/i, 'AUD'],
  [/\bNZ\$|new zealand dollar/i, 'NZD'],
  [/\bHK\$|hong kong dollar/i, 'HKD'],
  [/\bSG?\$|singapore dollar/i, 'SGD'],
  [/\bMX\$/, 'MXN'],
  [/\bNT\$/, 'TWD'],
  [/\bR\$/, 'BRL'],
  [/\$|\b(?:usd|dollars?)\b|美元/i, 'USD'],
  [/€|\b(?:eur|euros?)\b/i, 'EUR'],
  [/£|\b(?:gbp|sterling)\b/i, 'GBP'],
  [/CN¥|元|\b(?:cny|rmb|yuan)\b/i, 'CNY'],
  [/[¥円]|\b(?:jpy|yen)\b/i, 'JPY'],
  [/₹|\binr\b/i, 'INR'],
  [/\bchf\b|swiss franc/i, 'CHF'],
  [/₩/, 'KRW'],
  [/₽|руб/, 'RUB'],
  [/zł/, 'PLN'],
];
/** Codes that are also English words, such as ALL and TOP, are left out. */
const CODES = new Set(Intl.supportedValuesOf('currency').filter((code) => !/^(?:ALL|TOP|CUP|PEN|MAD|SOS)$/.test(code)));

const PERIODS: [string, string, string][] = [
  ['month', 'months?|mo|mth|monat|mois|mes', 'monthly|monatlich'],
  ['year', 'years?|yr|annum|jahr|an|año', 'yearly|annual(?:ly)?|jährlich'],
  ['week', 'weeks?|wk|woche|semaine', 'weekly'],
  ['day', 'day|tag|jour', 'daily'],
  ['hour', 'hour|hr|stunde|heure', 'hourly'],
];
const RATES = PERIODS.map(([period, nouns, adverbs]) => ({
  period,
  rate: new RegExp(`(?:/ ?|\\b(?:per|an?|each|every|pro|im|par|al|por) )(?:${nouns})\\b`, 'i'),
  adverb: new RegExp(`\\b(?:${adverbs})\\b`, 'i'),
}));

/** The ISO 4217 code of the currency that a text names. A code outranks a sign, as in "$20 CAD". */
export const currencyIn = (text: string): string | undefined =>
  text.match(/(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])/g)?.find((code) => CODES.has(code)) ??
  SIGNS.find(([sign]) => sign.test(text))?.[1];

/** "$10 per month, billed annually" is a price for a month. */
export function periodIn(text: string): string | undefined {
  const first = (form: 'rate' | 'adverb') =>
    RATES.map((one) => ({ period: one.period, at: text.search(one[form]) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at)[0]?.period;
  return first('rate') ?? first('adverb') ?? (/\b(?:one[- ](?:time|off)|lifetime)\b/i.test(text) ? 'once' : undefined);
}
