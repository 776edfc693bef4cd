import { unescape as percentDecode } from 'node:querystring';
import type { RawDocument } from './document.ts';
import { type Reading, readingOfExtension } from './formats.ts';
import { Refusal } from './refusal.ts';

const SIGNATURES: [start: string, what: string][] = [
  ['PK\x03\x04', 'a ZIP archive or an Office file'],
  ['\xd0\xcf\x11\xe0', 'an old Office file'],
  ['{\\rtf', 'an RTF file'],
  ['\x1f\x8b', 'a gzip archive'],
  ['\x89PNG', 'a PNG image'],
  ['\xff\xd8\xff', 'a JPEG image'],
  ['GIF87a', 'a GIF image'],
  ['GIF89a', 'a GIF image'],
  ['\x7fELF', 'a program'],
  ['SQLite format 3\0', 'an SQLite database'],
];

const MEDIA_TYPES: [RegExp, Reading][] = [
  [/html/i, 'html'],
  [/markdown/i, 'markdown'],
  [/pdf/i, 'pdf'],
  [/csv|tab-separated/i, 'csv'],
  [/json|xml|yaml|javascript/i, 'code'],
];

const HTML_DOCUMENT = /^\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head|body)[\s>]/i;
const HTML_FRAGMENT = /^\s*<(title|meta|main|article|div|table|p|h1)[\s>]/i;

export const startOf = (bytes: Uint8Array, length: number): string =>
  Buffer.from(bytes.subarray(0, length)).toString('latin1');

/** Servers put stray lines before the header, but a text that only mentions the header has no objects after it. */
export const isPdf = (bytes: Uint8Array): boolean =>
  /^\W*%PDF-\d|%PDF-\d\.\d\s[\s\S]*\d 0 obj/.test(startOf(bytes, 1024));

/** A ZIP archive lists its files at its end. */
export const isWorkbook = (bytes: Uint8Array): boolean =>
  startOf(bytes, 4) === 'PK\x03\x04' &&
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes('xl/workbook.xml');

export function refuseBinary(bytes: Uint8Array): void {
  const start = startOf(bytes, 16);
  const known = SIGNATURES.find(([signature]) => start.startsWith(signature));
  if (known) throw new Refusal('unsupported_document', `it is ${known[1]}`);
}

export function fileNameOf({ name, url }: RawDocument): string {
  const given = name ?? url ?? '';
  const path = /^https?:/i.test(given) && URL.canParse(given) ? percentDecode(new URL(given).pathname) : given;
  return path.split(/[\\/]/).at(-1) ?? '';
}

/** A server's label counts for more than its address. Uploads get vague labels, and go by their extension. */
export function readingOf(raw: RawDocument, source: string): Reading {
  const mediaType = raw.contentType?.split(';')[0] ?? '';
  const labelled = MEDIA_TYPES.find(([pattern]) => pattern.test(mediaType))?.[1];
  const named = readingOfExtension(/\.\w+$/.exec(fileNameOf(raw))?.[0] ?? '');
  const start = source.slice(0, 2048);
  if (HTML_DOCUMENT.test(start) && (raw.url || named !== 'code')) return 'html';
  return labelled ?? named ?? (HTML_FRAGMENT.test(start) ? 'html' : 'text');
}
