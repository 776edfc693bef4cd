import { holdsPhrase, phraseKey } from '../../../text/words.ts';
import type { Context } from '../context.ts';
import { givenValue, keyColumn, nameOf, type RowRecord } from '../worksheet.ts';

/**
 * Whether a text may be about this row of the user's file, and not another of the same name.
 * A column that they allowed in searches is meant to tell rows apart, so the text must give this row's value alone.
 * Any other may be a mere note on a repeated row, so it counts only where the text gives the other row's value.
 */
export function fitsAmongNamesakes(row: RowRecord, text: string, { request, roster }: Context): boolean {
  const namesakes = roster.called(nameOf(row));
  if (row.givenAt === undefined || namesakes.length < 2) return true;
  const words = phraseKey(text);
  return request.schema.columns.every((column) => {
    const valueOn = (other: RowRecord) => phraseKey(givenValue(other, column, request) ?? '');
    const own = valueOn(row);
    const others = [...new Set(namesakes.map(valueOn))].filter((value) => value && value !== own);
    if (column === keyColumn(request) || !own || others.length === 0) return true;
    const stated = others.filter((value) => holdsPhrase(words, value));
    if (request.searchColumns.includes(column.name)) return holdsPhrase(words, own) && stated.length === 0;
    // A serial number is on many a page by chance.
    return holdsPhrase(words, own) || !stated.some((value) => /\p{L}{2}/u.test(value));
  });
}
