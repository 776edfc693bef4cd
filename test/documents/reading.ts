import type { ParsedDocument, RawDocument } from '../../src/documents/document.ts';
import { readDocument } from '../../src/documents/read.ts';

export const read = (name: string, content: string | Uint8Array, rest: Partial<RawDocument> = {}) =>
  readDocument({ name, bytes: Buffer.from(content), ...rest });

/** Each block as "kind: text", after its page or line if it has one. */
export const outline = ({ text, blocks }: ParsedDocument): string[] =>
  blocks.map((block) =>
    `${block.page ?? block.line ?? ''} ${block.kind}: ${text.slice(block.start, block.end)}`.trim(),
  );
