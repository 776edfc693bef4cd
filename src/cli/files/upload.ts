import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import PQueue from 'p-queue';
import { z } from 'zod';
import { readingOfExtension } from '../../documents/formats.ts';
import { WebhoundError } from '../../errors.ts';
import type { ServerFile } from '../../server-file.ts';
import { badInput } from '../arguments.ts';
import { callRoute, parseReply } from '../server/api.ts';
import { count, tell } from '../terminal.ts';
import { type Collection, type LocalFile, reasonOf, type SkippedFile } from './collect.ts';

const UPLOADS_AT_ONCE = 4;
const EXAMPLES_PER_REASON = 5;

const Upload = z.object({ file_id: z.string() });

/** Gives the ids of the uploads. A bad file from a folder is skipped, and said to be; a named one is an error. */
export async function uploadFiles(server: ServerFile, { files, skipped }: Collection): Promise<string[]> {
  if (files.length === 0) return [];
  tell(`Reading ${count(files.length, 'file')}.`);
  tellSkipped(skipped);
  const queue = new PQueue({ concurrency: UPLOADS_AT_ONCE });
  const uploadOrSkip = (file: LocalFile) =>
    upload(server, file).catch((error) => {
      if (file.required || !(error instanceof WebhoundError) || error.retryable) throw error;
      tell(`Skipped: ${error.message.includes(file.name) ? '' : `${file.name}: `}${error.message}`);
      return undefined;
    });
  const uploads = files.map((file) => queue.add(() => uploadOrSkip(file), { priority: file.required ? 1 : 0 }));
  const ids = (await Promise.all(uploads).finally(() => queue.clear())).filter((id) => id !== undefined);
  if (ids.length === 0) throw badInput('None of the files could be read.', 'Name others with --file.');
  return ids;
}

async function upload(server: ServerFile, { path, name }: LocalFile): Promise<string> {
  const bytes = await readFile(path).catch((error) => {
    throw badInput(`Cannot read "${name}": ${reasonOf(error)}.`, 'Check the file, or leave it out.');
  });
  const form = new FormData();
  // A file that the user names is tried as text, whatever its extension.
  const type = extname(name) && !readingOfExtension(extname(name)) ? 'text/plain' : '';
  form.set('file', new Blob([bytes], { type }), name);
  return parseReply(Upload, await callRoute(server, 'POST', '/files/upload', form)).file_id;
}

/** One line for each reason, as a source folder can hold thousands of files that are not documents. */
function tellSkipped(skipped: SkippedFile[]): void {
  for (const reason of new Set(skipped.map((file) => file.reason))) {
    const names = skipped.filter((file) => file.reason === reason).map((file) => file.name);
    const more = names.length > EXAMPLES_PER_REASON ? ` and ${names.length - EXAMPLES_PER_REASON} more` : '';
    tell(`Skipped (${reason}): ${names.slice(0, EXAMPLES_PER_REASON).join(', ')}${more}`);
  }
}
