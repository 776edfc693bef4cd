import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { z } from 'zod';
import { TABLE_FORMATS, type TableFormat } from '../../exports/table.ts';
import type { ServerFile } from '../../server-file.ts';
import { badInput } from '../arguments.ts';
import { reasonOf } from '../files/collect.ts';
import { commandLine } from '../invocation.ts';
import { callRoute, callTool, parseReply } from '../server/api.ts';
import { print, printJson, tell } from '../terminal.ts';
import type { Snapshot } from './snapshot.ts';

export interface DeliveryOptions {
  format?: string;
  out?: string;
  json?: boolean;
}

/** Where a result goes, and in which format if it is a dataset. */
export interface Delivery {
  format: TableFormat;
  out?: string;
  /** Print the session's result as JSON, also when `out` takes the file. */
  json?: boolean;
}

const Report = z.object({ content_markdown: z.string() });
const Export = z.object({ content: z.string(), encoding: z.enum(['utf8', 'base64']) });

const formatNamed = (name: string) => TABLE_FORMATS.find((it) => it === name.toLowerCase().replace('markdown', 'md'));

/** Refuses now what would otherwise fail when the budget is spent. */
export function checkDelivery({ format: named, out, json }: DeliveryOptions): Delivery {
  const format = named === undefined ? (formatNamed(extname(out ?? '').slice(1)) ?? 'csv') : formatNamed(named);
  if (!format) throw badInput(`"${named}" is not a format.`, `Choose from ${TABLE_FORMATS.join(', ')}.`);
  if (format === 'xlsx' && !out) throw badInput('XLSX is not text, so it needs a file.', 'Add --out table.xlsx.');
  if (out !== undefined) checkWritable(out);
  return { format, out, json };
}

export function checkWritable(out: string): void {
  try {
    const existing = statSync(out, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /(^|[\\/])$/.test(out)) throw new Error('it is a folder');
    accessSync(existing ? out : dirname(out), constants.W_OK);
  } catch (error) {
    throw badInput(`Cannot write "${out}": ${reasonOf(error)}.`, 'Name a file in a folder that exists.');
  }
}

export async function deliver(server: ServerFile, id: string, { dataset }: Snapshot, { format, out, json }: Delivery) {
  if (json) printJson(await callTool(server, 'webhound_get_output', { session_id: id }));
  if (json && out === undefined) return;
  const { content, encoding } = dataset
    ? parseReply(Export, await callRoute(server, 'GET', `/sessions/${id}/export?format=${format}`))
    : await readReport(server, id);
  if (out === undefined) return print(content);
  const isCsv = Boolean(dataset) && format === 'csv';
  save(out, { content, encoding, isCsv }, `Nothing is lost: ${commandLine(`wait ${id} --out FILE`)}`);
}

export function save(
  out: string,
  { content, encoding, isCsv }: z.output<typeof Export> & { isCsv: boolean },
  onFailure: string,
): void {
  // Without the mark, Excel reads a CSV file in the system's old character set.
  const mark = isCsv && !content.startsWith('\ufeff') ? '\ufeff' : '';
  try {
    writeFileSync(out, mark + content, encoding);
  } catch (error) {
    throw badInput(`Cannot write "${out}": ${reasonOf(error)}.`, onFailure);
  }
  tell(`Wrote ${out}.`);
}

async function readReport(server: ServerFile, session_id: string): Promise<z.output<typeof Export>> {
  const output = await callTool(server, 'webhound_get_output', { session_id });
  return { content: parseReply(Report, output).content_markdown, encoding: 'utf8' };
}
