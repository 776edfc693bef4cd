import type { StoredFile } from '../../sessions/files.ts';

export const presentFile = (file: StoredFile) => ({
  file_id: file.id,
  file_name: file.name,
  mime_type: file.mimeType,
  format: file.format,
  size_bytes: file.sizeBytes,
  warnings: file.warnings,
  created_at: file.createdAt,
});

/** The hosted interface has two names for the id, the name and the size. */
export const presentUpload = (file: StoredFile) => ({
  ...presentFile(file),
  id: file.id,
  filename: file.name,
  size: file.sizeBytes,
  extraction_status: 'ready',
});
