import type { ParsedDocument } from '../../../documents/document.ts';
import { readProse } from '../prose/prose.ts';
import { nameKey } from '../rows/names.ts';
import type { Column, Reading, Subject } from '../table.ts';
import { yearsIn } from '../values/dates.ts';
import { periodIn } from '../values/money.ts';
import { parseValue } from '../values/values.ts';
import { spelledOut, wantedBy } from '../values/wanted.ts';
import { catalogueOf } from './catalogue.ts';
import type { Fact, Heading } from './facts.ts';
import { matcherFor, type Wording } from './match.ts';
import { meaningsOf } from './vocabulary.ts';

/** How far above a value its subject's name may stand, as one quote must hold both. */
const LONGEST_QUOTE = 1200;
const MOST_READINGS = 10;
const ASIDE = /\([^()]*\)|\[[^[\]]*\]|, in .*/g;
const DATED = /\b(?:as of |FY ?)?(?:1\d|20)\d\d\b/gi;
const YEAR = /^(?:FY ?)?\d{4}$/;
const CHEAPEST = /\b(?:starting|cheapest|lowest|entry|minimum)\b/i;
/** Sections of a thing's own page that tell of other things. */
const OF_OTHERS =
  /^(?:our |top |main )?(similar|related|competitor|alternative|parent|subsidiar|sister|customer(?=s| stor)|partner(?=s)|investor(?=s)|see also|people also)/i;

const wordings = new WeakMap<Fact, Wording & { language: string; key: string[] }>();

function wordingOf(fact: Fact, language: string) {
  const known = wordings.get(fact);
  if (known?.language === language) return known;
  const bare = (text = '') => meaningsOf(text.replace(ASIDE, ' ').replace(DATED, ' '), language);
  const wording = {
    language,
    // A column that a year heads holds values of whatever the table is about.
    label: bare(YEAR.test(fact.label) ? 'value' : fact.label),
    group: bare(fact.group),
    groupBinds: fact.group?.endsWith(':') ?? false,
    key: bare(fact.key?.text),
    aside: meaningsOf(fact.label.match(ASIDE)?.join(' ') ?? '', language),
    context: [...bare(fact.headings.at(-1)?.text), ...bare(fact.plan)],
  };
  wordings.set(fact, wording);
  return wording;
}

/** The year that a source gives for a value: in a note after it, or in its labels. */
function yearOf({ value, label, group, key }: Fact): string | undefined {
  const note = /(?:\(|\bas of |\bin )[^()]*/.exec(value)?.[0];
  return [note, label, key?.text, group].flatMap((text) => yearsIn(text ?? ''))[0];
}

/** The labels that may say how a value is counted. Under a year, the table's other axis does. */
const labelsOf = ({ group, label, key }: Fact): string =>
  [group, YEAR.test(label) ? key?.text : label].filter(Boolean).join(' ');

/** The facts that may be about the subject. Where the document is not its own, their spans reach up to its name. */
function factsAbout(document: ParsedDocument, { names, ownsDocument }: Subject, column: Column): Fact[] {
  const { facts, byName } = catalogueOf(document);
  const keys = new Set(names.map(nameKey));
  const isOfOthers = ({ text }: Heading) => {
    const topic = OF_OTHERS.exec(text)?.[1]?.toLowerCase();
    return topic !== undefined && !spelledOut(column.name).includes(topic) && !keys.has(nameKey(text));
  };
  if (ownsDocument) return facts.filter(({ headings }) => !headings.some(isOfOthers));
  return [...keys]
    .flatMap((key) => (key && byName.get(key)) || [])
    .filter(({ fact, namedAt }) => fact.end - namedAt <= LONGEST_QUOTE || namedAt === fact.key?.start)
    .map(({ fact, namedAt }) => (namedAt < fact.start ? { ...fact, start: namedAt } : fact));
}

/** Says how well a fact answers the column for this subject, and which plan it is for. */
function judgeFor({ names }: Subject, column: Column, language: string) {
  const matcher = matcherFor(column, language);
  const { isPrice } = wantedBy(column);
  const nameWords = names.map((name) => meaningsOf(name, language));
  const nameKeys = names.map(nameKey);
  const match = (wording: Wording) => matcher(wording, nameWords);

  // A table's other axis is the subject, a plan, or a part of the label. Anything else is another entity's row.
  return (fact: Fact): { score: number; plan?: string } => {
    const { key, ...wording } = wordingOf(fact, language);
    const keyText = fact.key?.text ?? '';
    const score = match(wording);
    if (key.length === 0 || (score > 0 && nameKeys.includes(nameKey(keyText)))) return { score, plan: fact.plan };
    const isSum =
      isPrice &&
      fact.method === 'table' &&
      /\p{Sc}|\b[A-Z]{3}\b|^[Ff]ree$/u.test(`${fact.value}${/\(.*/.exec(fact.label) ?? ''}`);
    if (!isSum) return { score: match({ ...wording, label: [...wording.label, ...key] }), plan: fact.plan };
    const label = periodIn(fact.label) ? [...wording.label, '#price'] : wording.label;
    if (!label.includes('#price')) return { score: 0 };
    // Only the header says whether the other axis lists plans or, say, rival products.
    const isPlan = /^$|plan|tier|edition|package|feature/i.test(fact.corner ?? '');
    const asPlan = isPlan ? { label, context: [...wording.context, ...key] } : { label: [...label, ...key] };
    return { score: match({ ...wording, ...asPlan }), plan: keyText };
  };
}

function readFacts(document: ParsedDocument, subject: Subject, column: Column, language: string): Reading[] {
  const judge = judgeFor(subject, column, language);
  const askedYear = yearsIn(`${spelledOut(column.name)} ${column.description}`)[0];

  return factsAbout(document, subject, column).flatMap((fact): Reading | [] => {
    const { score, plan } = judge(fact);
    if (score === 0) return [];
    const written = fact.method === 'structured_data' ? 'en' : catalogueOf(document).language;
    const typed = parseValue(fact.value, column, written, labelsOf(fact));
    const asOf = yearOf(fact);
    if (!typed || (askedYear && asOf !== askedYear)) return [];
    return { ...typed, plan, asOf, method: fact.method, score, start: fact.start, end: fact.end };
  });
}

function bestFirst(readings: Reading[], column: Column): Reading[] {
  const asked = `${spelledOut(column.name)} ${column.description}`;
  const sums = { ...column, type: 'number', isArray: false } as const;
  const sumOf = ({ raw, value }: Reading) => {
    const sum = typeof value === 'number' ? value : Number(parseValue(raw, sums, 'en')?.value);
    return Number.isNaN(sum) || (sum === 0 && /\bpaid\b/i.test(asked)) ? Number.MAX_VALUE : sum;
  };
  const byPrice = (a: Reading, b: Reading) => (a.plan && b.plan && CHEAPEST.test(asked) ? sumOf(a) - sumOf(b) : 0);
  return readings.sort((a, b) => byPrice(a, b) || b.score - a.score || (b.asOf ?? '').localeCompare(a.asOf ?? ''));
}

/**
 * What a document gives as one column's value for a subject, best first. `language` is that of the column's name.
 * Prose is read only where no table, structured data or label answers.
 */
export function readCell(document: ParsedDocument, subject: Subject, column: Column, language: string): Reading[] {
  const readings = bestFirst(readFacts(document, subject, column, language), column);
  const [best] = readings;
  if (!best) return readProse(document, subject, column, language);
  // A looser label, another year or another plan is another fact, and no rival to the best one.
  const isSameFact = ({ score, asOf, plan }: Reading) =>
    score > best.score - 0.12 && (!asOf || !best.asOf || asOf === best.asOf) && (!plan || plan === best.plan);
  const kept = readings.filter(isSameFact).slice(0, MOST_READINGS);
  // Two readers may find one statement.
  return kept.filter((one, at) => kept.findIndex(({ end, raw }) => end === one.end && raw === one.raw) === at);
}
