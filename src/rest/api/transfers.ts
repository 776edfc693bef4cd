import { z } from 'zod';
import { ExportQuery } from '../export-routes.ts';
import { FileListQuery } from '../file-routes.ts';
import { type Operation, records, text } from './route.ts';

export const HEALTH: Operation = {
  at: 'GET /health',
  id: 'getHealth',
  summary: 'Whether the server is up. It needs no credential',
  input: z.object({}),
  output: { status: z.literal('ok'), version: text },
};

/** The routes for files and exports, which have handlers of their own. */
export const transfers: Operation[] = [
  {
    at: 'POST /files/upload',
    id: 'uploadFile',
    summary: 'Upload a file for sessions to read',
    input: z.object({ file: z.file() }),
    output: { file_id: text, filename: text, size: z.int(), extraction_status: z.literal('ready') },
  },
  {
    at: 'GET /files',
    id: 'listFiles',
    summary: 'Uploads, newest first',
    input: FileListQuery,
    output: { files: records, total: z.int() },
  },
  {
    at: 'DELETE /files/:file_id',
    id: 'deleteFile',
    summary: 'Delete an upload for good',
    input: z.object({}),
    output: { file_id: text, deleted: z.literal(true) },
  },
  {
    at: 'GET /sessions/:session_id/export',
    id: 'exportSession',
    summary: 'The result as a file',
    input: ExportQuery,
    output: {
      filename: text,
      mime_type: text,
      size_bytes: z.int(),
      content: text,
      encoding: z.enum(['utf8', 'base64']),
    },
  },
];
