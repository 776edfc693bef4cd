import { extractText } from 'unpdf';
import { assemble, type Draft } from '../blocks.ts';
import type { ParsedDocument } from '../document.ts';

export async function readPdf(bytes: Uint8Array): Promise<ParsedDocument> {
  const { text } = await extractText(new Uint8Array(bytes));
  const drafts = text.map((page, index): Draft => ({ kind: 'paragraph', page: index + 1, runs: [{ text: page }] }));
  return { format: 'pdf', title: '', ...assemble(drafts) };
}
