import { findDates } from '../../checks/dates.ts';
import type { Conventions } from './locale.ts';

const YEAR = /(?<![\d.,/\p{Sc}-])(?:1\d|20)\d\d(?![\d%]|[.,]\d|s\b)/gu;

function iso({ year, month, day }: { year?: number; month: number; day?: number }): string[] {
  const written = [year, month, day].flatMap((part) => (part === undefined ? [] : String(part).padStart(2, '0')));
  const date = new Date(written.join('-'));
  const exists = year && !Number.isNaN(date.getTime()) && date.toISOString().startsWith(written.join('-'));
  return exists ? [written.join('-')] : [];
}

export const yearsIn = (text: string): string[] => text.match(YEAR) ?? [];

/** The first date of a text with plain digits, as precise as it is written. */
export function readDate(text: string, { language, dayFirst }: Conventions): string | undefined {
  const yearAndMonth = /^([12]\d{3})-(0[1-9]|1[0-2])$/.exec(text) ?? /^(0?[1-9]|1[0-2])[/.]([12]\d{3})$/.exec(text);
  if (yearAndMonth) {
    const [month = 0, year] = yearAndMonth
      .slice(1)
      .map(Number)
      .sort((a, b) => a - b);
    return iso({ year, month })[0];
  }
  const dotted = text.replace(/\b([12]\d{3})\.(\d\d?)\.(\d\d?)\b/, '$1-$2-$3');
  const [first] = findDates({ text: dotted, language })
    .dates.filter(({ readings }) => readings[0]?.year)
    .sort((a, b) => dotted.indexOf(a.written) - dotted.indexOf(b.written));
  const years = yearsIn(text);
  if (!first) return years.length === 1 && !/\d{4} ?[-–/] ?\d/.test(text) ? years[0] : undefined;
  const days = [...new Set(first.readings.flatMap(iso))];
  if (days.length < 2) return days[0];
  // Two readings of a date in words are the ends of a range.
  return dayFirst === undefined || /\p{L}/u.test(first.written) ? undefined : days[dayFirst ? 0 : 1];
}

/** The year is plain even where the day and the month are not. */
export const readYear = (text: string, conventions: Conventions): string | undefined =>
  readDate(text, conventions)?.slice(0, 4) ??
  /^\d\d?[/.-]\d\d?[/.-](\d{4})$|^(\d{3})$/.exec(text)?.slice(1).find(Boolean);
