import { fold } from '../../text/words.ts';
import type { Fault, Text } from './fault.ts';

interface Day {
  year?: number;
  month: number;
  day?: number;
}

export interface Dates {
  /** Each date with its readings: 3/4/2020 has two, and so has "3-4 May". */
  dates: { written: string; readings: Day[] }[];
  /** The text with only the year left of each date, so that a day is not taken for a figure. */
  rest: Text;
}

const DAY =
  '(?<![\\d.,])(?<day>[0-3]?\\d)(?:st|nd|rd|th|er)?(?: ?(?:[-–]|to|and) ?(?<last>[0-3]?\\d)(?:st|nd|rd|th)?)?(?!\\d|[.,:]\\d\\d?\\d?(?!\\d)| ?%)';
const YEAR = '(?<year>[12]\\d{3})(?!\\d)';
const NUMERIC = [
  /(?<![\d.])(?<year>[12]\d{3})[-/](?<month>[01]?\d)[-/](?<day>[0-3]?\d)(?!\d)(?:T[\d:.]+Z?)?/g,
  /(?<![\d.])(?<day>[0-3]?\d)(?<mark>[./-])(?<month>[0-3]?\d)\k<mark>(?<year>[12]\d{3})(?!\d)/g,
  /(?:(?<year>\d{4}) ?[年년] ?)?(?<!\d)(?<month>[01]?\d) ?[月월](?: ?(?<day>[0-3]?\d) ?[日일号])?/g,
];

const calendars = new Map<string, { months: Map<string, number>; patterns: RegExp[] }>();

function createCalendar(language: string) {
  const months = new Map([['sept', 9]]);
  // Some languages inflect a month that follows a day.
  for (const locale of [language, 'en'])
    for (const style of ['long', 'short'] as const)
      for (const day of ['numeric', undefined] as const) {
        const format = new Intl.DateTimeFormat(locale, { month: style, day, calendar: 'gregory' });
        for (let month = 1; month <= 12; month += 1) {
          const name = format.formatToParts(new Date(2001, month - 1, 15)).find(({ type }) => type === 'month')?.value;
          if (name && /^[\p{L}\p{M}]+\.?$/u.test(name)) months.set(name.toLowerCase().replace('.', ''), month);
        }
      }
  const month = `(?<![\\p{L}])(?<month>${[...months.keys()].join('|')})(?![\\p{L}])`;
  const patterns = [
    `${DAY}\\.?[ -](?:of |de )?${month}(?:\\.?,?[ -](?:de )?${YEAR})?`,
    `${month}\\.? ${DAY}(?:,? ?${YEAR})?`,
    `${month}\\.?,? (?:of |de )?${YEAR}`,
    `(?<=\\b(?:in|on|im|en|em|since|until|by|from|last|early|late) )${month}`,
  ].map((pattern) => new RegExp(pattern, 'giu'));
  return { months: new Map([...months].map(([name, number]) => [fold(name), number])), patterns };
}

/** The dates of a text with plain digits. */
export function findDates({ text, language }: Text): Dates {
  const calendar = calendars.get(language) ?? createCalendar(language);
  calendars.set(language, calendar);
  const dates: Dates['dates'] = [];
  let rest = text;
  for (const pattern of [...NUMERIC, ...calendar.patterns]) {
    let [kept, from] = ['', 0];
    for (const { 0: written, index, groups = {} } of rest.matchAll(pattern)) {
      const name = groups.month ?? '';
      // In English a month has a capital, and "may" and "march" are verbs.
      if (language === 'en' && /^(?:may|march|mar)$/.test(name)) continue;
      const [year, day, last] = [groups.year, groups.day, groups.last].map((part) => Number(part) || undefined);
      const month = calendar.months.get(fold(name)) ?? Number(name);
      const readings: Day[] = [{ year, month, day }];
      if (last) readings.push({ year, month, day: last });
      if (groups.mark && day && (groups.mark !== '.' || month > 12)) readings.push({ year, month: day, day: month });
      dates.push({ written, readings });
      kept += `${rest.slice(from, index)}; ${year ?? ''};`;
      from = index + written.length;
    }
    rest = kept + rest.slice(from);
  }
  return { dates, rest: { text: rest, language } };
}

/** A year that the evidence does not give beside the day is left to the check of figures. */
const bearsOut = (found: Day, stated: Day): boolean =>
  found.month === stated.month &&
  (!stated.day || found.day === stated.day) &&
  (!stated.year || !found.year || found.year === stated.year);

export function dateFaults(statement: Dates, evidence: Dates): Fault[] {
  const known = evidence.dates.flatMap(({ readings }) => readings);
  const words = fold(evidence.rest.text);
  return statement.dates
    .filter(({ written, readings }) => {
      if (!/\d/.test(written) && words.includes(fold(written))) return false;
      const isBorneOut = (stated: Day) => known.some((found) => bearsOut(found, stated));
      const isRange = /\p{L}/u.test(written);
      return isRange ? !readings.every(isBorneOut) : !readings.some(isBorneOut);
    })
    .map(({ written }) => ({ kind: 'date', message: `Its evidence lacks the date ${written}.` }));
}
