import { open } from 'node:fs/promises';

/** Returns once a file's content, or the names in a folder, are on disk. */
export async function flush(path: string, kind: 'file' | 'folder'): Promise<void> {
  if (kind === 'folder' && process.platform === 'win32') return;
  const handle = await open(path, kind === 'file' ? 'r+' : 'r');
  await handle.sync().finally(() => handle.close());
}
