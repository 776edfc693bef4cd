import type { Span } from '../../../text/words.ts';
import type { Column, Reading, Subject, Typed } from '../table.ts';
import { languageOf } from '../values/locale.ts';
import { parseValue } from '../values/values.ts';
import { conventionalValue } from './conventions.ts';
import { countryOf } from './countries.ts';
import { cuedValues } from './cues.ts';
import { namesIn } from './mentions.ts';
import { statementsAbout, type Text } from './statements.ts';
import { type Wish, wishOf } from './wish.ts';

const SCORES = { cued: 0.7, conventional: 0.6 };
/** "3 May 1901" says more than "1901". */
const FULL_DATE_BONUS = 0.12;

/** A column that holds a list takes the names that follow the first: "Ada Lin, Bo Ek and Cy Roy". */
function withRestOfList(text: string, first: Span): Span {
  let { end } = first;
  for (const name of namesIn(text))
    if (name.start > end && /^(?:,|,? and) $/.test(text.slice(end, name.start))) end = name.end;
  return { start: first.start, end };
}

function typed(text: string, span: Span, wish: Wish, column: Column, language: string): Typed | undefined {
  const { start, end } = column.isArray && wish.kind === 'agent' ? withRestOfList(text, span) : span;
  const raw = text.slice(start, end);
  const country = wish.kind === 'country' && !wish.isNationality ? countryOf(raw) : undefined;
  const value = parseValue(country ?? raw, column, language);
  return value && { ...value, raw };
}

/** The values that running text gives for a cell, best first. Each is quoted by its sentence. */
export function readProse(document: Text, subject: Subject, column: Column, language: string): Reading[] {
  if (column.type === 'boolean' || column.type === 'object') return [];
  const wish = wishOf(column, language);
  const readings = statementsAbout(document, subject).flatMap((statement) => {
    const { text, start, end } = statement;
    const conventional = conventionalValue(statement, wish);
    const found = [
      ...cuedValues(statement, wish, language).map((span) => ({ span, score: SCORES.cued })),
      ...(conventional ? [{ span: conventional, score: SCORES.conventional }] : []),
    ];
    return found.flatMap(({ span, score }): Reading[] => {
      const value = typed(text, span, wish, column, languageOf(document));
      const bonus = wish.kind === 'date' && span.end - span.start > 4 ? FULL_DATE_BONUS : 0;
      return value ? [{ ...value, start, end, method: 'prose', score: score + bonus }] : [];
    });
  });
  return readings.sort((a, b) => b.score - a.score);
}
