import { readFileSync } from 'node:fs';
import { decode } from '../../documents/charset.ts';
import { badInput } from '../arguments.ts';
import { reasonOf } from './collect.ts';

/** A schema file's JSON, however it was saved. The server checks what is in it. */
export function readSchemaFile(path: string): unknown {
  try {
    const schema: unknown = JSON.parse(decode(readFileSync(path)));
    if (schema === null) throw new Error('it holds no object');
    return schema;
  } catch (error) {
    throw badInput(`Cannot read the schema "${path}": ${reasonOf(error)}.`, 'Name a JSON file, or leave out --schema.');
  }
}
