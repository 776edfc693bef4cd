import type { ExportedFile } from '../../exports/exports.ts';
import { sha256 } from '../../sessions/hash.ts';

export const presentExport = (file: ExportedFile) => ({
  filename: file.filename,
  format: file.format,
  mime_type: file.mimeType,
  encoding: typeof file.content === 'string' ? 'utf8' : 'base64',
  size_bytes: Buffer.byteLength(file.content),
  sha256: sha256(file.content),
  document_count: file.documentCount,
  row_count: file.rowCount,
  supported_formats: file.supportedFormats,
});

/** The content in the encoding that `presentExport` names. */
export const encodedContent = ({ content }: ExportedFile): string =>
  typeof content === 'string' ? content : Buffer.from(content).toString('base64');
