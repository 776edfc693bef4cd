import type { Schema } from '../table.ts';
import { badSchema } from './fields.ts';
import { readJsonSchema } from './json-schema.ts';
import { readNative } from './native.ts';

export const MAX_COLUMNS = 200;
/** Cells are kept in objects by the column's name, which rules out one name. */
const NAME = /^(?!__proto__$)[A-Za-z_][A-Za-z0-9_.-]{0,127}$/;

export interface NormalizedSchema {
  schema: Schema;
  /** How it was written. */
  form: 'native' | 'json_schema' | 'inferred';
  warnings: string[];
  /** A JSON Schema marked no key, so the first property was taken. */
  isKeyGuessed?: boolean;
}

/** `headings` are those of a file to fill in. They are names too, however they are spelt. */
export function normalizeSchema(given: object, headings: string[] = []): NormalizedSchema {
  const read = readAnyForm(given);
  checkColumns(read.schema, read.form === 'native' ? 'schema.attributes' : 'schema.properties', headings);
  return read;
}

function readAnyForm(given: object): NormalizedSchema {
  const fields = new Map(Object.entries(given));
  if (fields.get('type') === 'object' || fields.has('properties') || fields.has('$schema')) {
    return { ...readJsonSchema(given), form: 'json_schema' };
  }
  const looksNative = Array.isArray(fields.get('attributes')) || typeof fields.get('entity_name') === 'string';
  if (looksNative || fields.size === 0) return { schema: readNative(given), form: 'native', warnings: [] };
  return { ...readJsonSchema({ properties: given }), form: 'json_schema' };
}

function checkColumns({ columns }: Schema, field: string, headings: string[]): void {
  if (columns.length === 0 || columns.length > MAX_COLUMNS) {
    throw badSchema(field, `must have from 1 to ${MAX_COLUMNS} columns, not ${columns.length}`);
  }
  const seen = new Set<string>();
  for (const { name } of columns) {
    if (!NAME.test(name) && !headings.includes(name)) {
      const rule =
        'Use up to 128 letters, digits, _, . and -, starting with a letter, and put the rest in its description.';
      throw badSchema(field, `has the name "${name}", which is not allowed`, rule);
    }
    if (seen.has(name)) throw badSchema(field, `has the name "${name}" twice`);
    seen.add(name);
  }
  if (!columns.some(({ isPrimary }) => isPrimary)) {
    throw badSchema(field, 'has no column with is_primary: true', 'Mark the column that names a row.');
  }
}
