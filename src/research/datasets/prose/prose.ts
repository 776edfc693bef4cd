import type { ParsedDocument } from '../../../documents/document.ts';
import type { Column, Reading, Subject } from '../table.ts';

/** The values that running text gives for a cell, best first. */
export function readProse(
  _document: Pick<ParsedDocument, 'text' | 'blocks'>,
  _subject: Subject,
  _column: Column,
  _language: string,
): Reading[] {
  return [];
}
