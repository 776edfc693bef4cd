const regions = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
/** Codes of unions and placeholders. */
const NOT_COUNTRIES = /^(?:EU|EZ|UN|QO|XA|XB|ZZ)$/;
const ENDINGS = ['n', 'an', 'ian', 'ese', 'i', 'ish'];
/** Names and adjectives that no ending gives. */
const IRREGULAR = `United States:American,US,U.S,USA|United Kingdom:British,UK,U.K,Britain,Great Britain|England:English|
Scotland:Scottish|Wales:Welsh|Ireland:Irish|France:French|Netherlands:Dutch|Switzerland:Swiss|Denmark:Danish|
Sweden:Swedish|Norway:Norwegian|Finland:Finnish|Iceland:Icelandic|Poland:Polish|Spain:Spanish|Portugal:Portuguese|
Greece:Greek|Germany:German|Belgium:Belgian|Czechia:Czech,Czech Republic|Slovakia:Slovak|Turkey:Turkish|Cyprus:Cypriot|
Thailand:Thai|Philippines:Filipino,Philippine|South Korea:South Korean|Peru:Peruvian|Argentina:Argentine|
Lebanon:Lebanese|Afghanistan:Afghan|Saudi Arabia:Saudi|United Arab Emirates:Emirati,UAE|Soviet Union:Soviet,USSR`;

const COUNTRIES = new Map<string, string>();
for (const code of LETTERS.flatMap((first) => LETTERS.map((second) => first + second))) {
  const name = NOT_COUNTRIES.test(code) ? undefined : regions.of(code);
  if (!name) continue;
  for (const root of [name, name.replace(/[aeoy]$/, '')])
    for (const ending of ENDINGS) COUNTRIES.set(root + ending, name);
  COUNTRIES.set(name, name);
}
for (const entry of IRREGULAR.split('|')) {
  const [name = '', others = ''] = entry.trim().split(':');
  for (const word of [name, ...others.split(',')]) COUNTRIES.set(word, name);
}

/** The country that a name or an adjective stands for: "Sweden" for "Swedish". */
export const countryOf = (words: string): string | undefined => COUNTRIES.get(words);
