import { Hono } from 'hono';
import { WebhoundError } from '../errors.ts';
import type { Services } from '../services.ts';
import { MAX_FILE_BYTES } from '../sessions/limits.ts';
import { limitBody } from './bodies.ts';
import type { Authenticated } from './credentials.ts';
import { success } from './responses.ts';

const FORM_OVERHEAD_BYTES = 64 * 1024;

const limitUpload = limitBody(
  MAX_FILE_BYTES + FORM_OVERHEAD_BYTES,
  () =>
    new WebhoundError('FILE_TOO_LARGE', `The file is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB.`, {
      status: 413,
      nextAction: 'Split it, or send only the part that matters.',
    }),
);

export function fileRoutes({ files }: Services): Hono<Authenticated> {
  return new Hono<Authenticated>().post('/files/upload', limitUpload, async (context) => {
    const { name, type, bytes } = await readUpload(context.req.raw);
    const file = await files.upload(
      context.var.caller.userId,
      { name, bytes, contentType: type },
      context.req.raw.signal,
    );
    return success({
      file_id: file.id,
      filename: file.name,
      format: file.format,
      size: file.sizeBytes,
      extraction_status: 'ready',
      warnings: file.warnings,
    });
  });
}

async function readUpload(request: Request) {
  const form = await request.formData().catch(() => undefined);
  const [file, ...others] = form?.getAll('file') ?? [];
  if (file === undefined || typeof file === 'string' || others.length > 0) {
    throw new WebhoundError(
      'VALIDATION_ERROR',
      'The request must be a multipart form with one file, in a part named file.',
      {
        nextAction: "Send the file's content that way. The server opens no path.",
      },
    );
  }
  return { name: file.name, type: file.type, bytes: new Uint8Array(await file.arrayBuffer()) };
}
