import type { Sheet } from '../../../documents/document.ts';
import type { Column, Schema } from '../table.ts';
import { badSchema } from './fields.ts';
import { columnsAskedIn } from './from-prompt.ts';
import { asKey, guessColumn, textColumn, wordsOfName } from './guess.ts';

/** A leading zero marks a code. */
const NUMBER = /^[-+]?[$€£]?(?!0\d)\d[\d.,]*%?$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d$/;
const SERIAL = /(^| )(id|no\.?|nr\.?|ref|code|#)$/;

export const isSameName = (one: string, other: string): boolean => wordsOfName(one) === wordsOfName(other);

/** A blank or repeated heading gets a name of its own, so that no column is lost. */
export function headingsOf({ columns }: Sheet): string[] {
  const headings = new Set<string>();
  for (const [at, written] of columns.entries()) {
    const base = written.replace(/^__proto__$/, 'proto') || `Column ${at + 1}`;
    let heading = base;
    for (let copy = 2; headings.has(heading); copy++) heading = `${base} ${copy}`;
    headings.add(heading);
  }
  return [...headings];
}

const valuesIn = ({ rows }: Sheet, at: number): string[] => rows.flatMap((row) => row[at] || []);

/** The values that are there say more than the heading. */
function columnFor(heading: string, values: string[]): Column {
  const guess = guessColumn(heading);
  if (values.length === 0) return guess;
  if (values.every((value) => ISO_DATE.test(value))) return { ...guessColumn('date'), name: heading };
  if (values.every((value) => NUMBER.test(value))) return { ...textColumn(heading), type: 'number' };
  const isMisled = guess.type === 'number' && !values.some((value) => /\d/.test(value));
  return isMisled ? textColumn(heading) : guess;
}

const columnsOf = (sheet: Sheet): Column[] =>
  headingsOf(sheet).map((heading, at) => columnFor(heading, valuesIn(sheet, at)));

/** The headings of the columns that have any value. */
export const filledHeadings = (sheet: Sheet): string[] =>
  headingsOf(sheet).filter((_, at) => valuesIn(sheet, at).length > 0);

/**
 * The key is the first column that holds names, of those in `searchColumns` if any of them does. The prompt adds
 * columns if it says "add", or if nothing is blank.
 */
export function schemaFromSheet(sheet: Sheet, prompt: string, searchColumns: string[] = []): Schema {
  const own = columnsOf(sheet);
  const mostlyFilled = own.filter((_, at) => valuesIn(sheet, at).length * 2 > sheet.rows.length);
  const holdsNames = ({ name, type, format }: Column) =>
    type === 'string' && !format && !SERIAL.test(wordsOfName(name));
  const named = mostlyFilled.filter(({ name }) => searchColumns.some((wanted) => isSameName(name, wanted)));
  const key = named.find(holdsNames) ?? mostlyFilled.find(holdsNames) ?? mostlyFilled[0];
  if (!key) throw badSchema('The sheet', 'has no column that names its rows', 'Add one, or mark one in a schema.');
  const isFull = sheet.rows.every((row) => row.every(Boolean));
  const asked = isFull || /\badd\b/i.test(prompt) ? columnsAskedIn(prompt) : [];
  return {
    entity: { name: key.name, description: '', criteria: [] },
    columns: [
      ...own.map((column) => (column === key ? asKey(column) : column)),
      ...asked.filter(({ name }) => !own.some((column) => isSameName(column.name, name))),
    ],
  };
}

/** The file's columns keep their order and headings, and take the schema's terms. The schema's others follow. */
export function mergeWithSheet({ entity, columns }: Schema, sheet: Sheet): Schema {
  const unplaced = new Set(columns);
  const own = columnsOf(sheet).map((column) => {
    const described = [...unplaced].find(({ name }) => isSameName(name, column.name));
    if (!described) return column;
    unplaced.delete(described);
    return { ...described, name: column.name };
  });
  const lostKey = [...unplaced].find(({ isPrimary }) => isPrimary);
  if (lostKey) {
    const nextAction = `Make one of its columns the key: ${headingsOf(sheet).join(', ')}.`;
    throw badSchema('schema', `has the key "${lostKey.name}", which is not a column of the file`, nextAction);
  }
  return { entity, columns: [...own, ...unplaced] };
}
