import { analyzerFor } from '../../../text/terms.ts';
import { phraseKey } from '../../../text/words.ts';

/** Each row is one meaning. Phrases are matched before stems, which would join "founder" and "founded". */
const SYNONYMS = `founder,founders,founded by,co founder,co founders,cofounder,cofounders
founded,founding,foundation,established,inception,formed,incorporated
headquarters,headquartered,hq,head office,main office,based in,based
employees,employee,staff,headcount,workforce,team size,company size
revenue,revenues,turnover,sales
ceo,chief executive officer,chief executive
industry,sector
trial,free trial,trial period
website,web site,homepage,home page,web
email,e mail
phone,telephone,tel
price,prices,pricing,cost,costs,fee,fees
population,inhabitants,residents
license,licence,licenses,licences
author,authors,written by
released,release,launched,launch
city,town,locality
place,location,located
type,kind,form
number,count,no of
url,link`;

const MEANINGS = new Map(
  SYNONYMS.split('\n').flatMap((row) => row.split(',').map((phrase, _, [first]) => [phrase, `#${first}`] as const)),
);
const PHRASES = new RegExp(`(?<=^| )(${[...MEANINGS.keys()].sort((a, b) => b.length - a.length).join('|')})(?= |$)`);

/** The meanings of a label's words: a stem, or the head of a row of synonyms. */
export const meaningsOf = (text: string, language: string): string[] =>
  phraseKey(text)
    .split(PHRASES)
    .flatMap((part) => MEANINGS.get(part) ?? analyzerFor(language).stems(part));

const setOf = (words: string, language: string) => new Set(meaningsOf(words, language));

/** Words that leave a label's meaning as it is. */
const NEUTRAL = `total overall name number value amount current latest official approx estimated details data contact
key quick facts figures overview summary information info profile glance company`;
/** Words that say what form a value takes, or in what it is counted. A label need not repeat them. */
const FORMS = `year date days weeks months hours duration url address length size rate percent pct percentage sq square km km2 kilometres kilometers metres
meters miles kg usd eur gbp dollars euros millions billions thousands list main primary annual whether offers`;
const PRICE_FORMS = 'plan tier month monthly yearly annually user seat starting cheapest lowest entry paid';

export interface Vocabulary {
  neutral: Set<string>;
  forms: Set<string>;
  priceForms: Set<string>;
}

const vocabularies = new Map<string, Vocabulary>();

export function vocabularyOf(language: string): Vocabulary {
  const vocabulary = vocabularies.get(language) ?? {
    neutral: setOf(NEUTRAL, language),
    forms: setOf(FORMS, language),
    priceForms: setOf(PRICE_FORMS, language),
  };
  vocabularies.set(language, vocabulary);
  return vocabulary;
}
