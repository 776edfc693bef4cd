import type { DocumentParser } from '../documents/document.ts';
import { WebhoundError } from '../errors.ts';
import { version } from '../package.ts';
import type { Database } from '../store/store.ts';
import { sha256 } from './hash.ts';
import { MAX_FILE_BYTES } from './limits.ts';
import { takeSnapshot, toSnapshotRow } from './snapshots.ts';

export interface Upload {
  /** What citations call the file. It may be a relative path, and is never opened. */
  name: string;
  bytes: Uint8Array;
  contentType?: string;
}

export interface StoredFile {
  id: string;
  name: string;
  sizeBytes: number;
  format: string;
  /** What could not be read of it. */
  warnings: string[];
}

export interface Files {
  /** The same name and bytes again give the same file, without parsing it. */
  upload(ownerId: string, upload: Upload, signal?: AbortSignal): Promise<StoredFile>;
}

export function createFiles({ db, parser }: { db: Database; parser: DocumentParser }): Files {
  return {
    async upload(ownerId, upload, signal) {
      const { bytes, contentType } = upload;
      const name = upload.name.replace(/\p{Cc}+/gu, ' ').trim();
      checkUpload(name, bytes.length);
      // A new release may read the same bytes better.
      const id = `file_${sha256(JSON.stringify([ownerId, name, sha256(bytes), version])).slice(0, 32)}`;
      const file = { id, name, sizeBytes: bytes.length };
      const known = await db.selectFrom('files').select(['format', 'warnings']).where('id', '=', id).executeTakeFirst();
      if (known) return { ...file, ...known };

      const document = await parser.parse({ bytes, name, contentType }, signal);
      const { format, warnings = [] } = document;
      const snapshot = await toSnapshotRow(
        takeSnapshot({ id, url: `file:${name}`, origin: 'file', document }),
        ownerId,
      );
      await db
        .with('saved', (query) =>
          query
            .insertInto('snapshots')
            .values(snapshot)
            .onConflict((conflict) => conflict.doNothing()),
        )
        .insertInto('files')
        .values({ id, owner_id: ownerId, name, size_bytes: file.sizeBytes, format, warnings: JSON.stringify(warnings) })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      return { ...file, format, warnings };
    },
  };
}

function checkUpload(name: string, size: number): void {
  if (!name) {
    throw new WebhoundError('VALIDATION_ERROR', 'The file has no name.', { nextAction: 'Send it with its name.' });
  }
  if (size === 0) {
    throw new WebhoundError('EMPTY_FILE', `${name} is empty.`, { nextAction: 'Send a file that has text in it.' });
  }
  if (size > MAX_FILE_BYTES) {
    throw new WebhoundError('FILE_TOO_LARGE', `${name} is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB.`, {
      status: 413,
      nextAction: 'Split it, or send only the part that matters.',
    });
  }
}
