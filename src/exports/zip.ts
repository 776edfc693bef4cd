import { zipSync } from 'fflate';

/** With one fixed date, the same files always give the same bytes, so pages and downloads of an export agree. */
export const zip = (files: Record<string, Uint8Array>): Uint8Array => zipSync(files, { mtime: new Date(2000, 0, 1) });
