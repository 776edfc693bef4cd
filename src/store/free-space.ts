import { rm, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fullDisk } from './disk-full.ts';

/** Postgres extends its log by files of this size. */
const LOG_SEGMENT_BYTES = 16 * 2 ** 20;
const PROBE_BYTES = 128 * 1024;

/** Whether the embedded database can go on writing. A quota does not show in the free space, so a write is tried too. */
export async function hasRoom(home: string): Promise<boolean> {
  const { blocks, bavail, bsize } = await statfs(home);
  // Some file systems report no size.
  if (blocks > 0 && bavail * bsize < LOG_SEGMENT_BYTES) return false;
  const probe = join(home, 'space.probe');
  try {
    await writeFile(probe, Buffer.alloc(PROBE_BYTES), { mode: 0o600 });
    return true;
  } catch (error) {
    if (fullDisk(error)) return false;
    throw error;
  } finally {
    await rm(probe, { force: true });
  }
}
