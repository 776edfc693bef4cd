import { z } from 'zod';

/** Parameters that several tools share, so that they are described the same way everywhere. */

export const session_id = z.string().trim().describe('The id that the start gave.');

export const cursor = z.string().optional().describe('The next_cursor of the page before.');

export const file_ids = z
  .array(z.string())
  .optional()
  .describe('Ids of uploaded files to read and cite. Never paths: the server opens none.');

export const context_session_ids = z
  .array(z.string())
  .optional()
  .describe('Earlier sessions whose cited sources this one should read.');

export const kind = z
  .enum(['auto', 'report', 'dataset'])
  .default('auto')
  .describe('The kind of result you expect. Another kind is an error.');

export const allow_partial = z
  .boolean()
  .default(false)
  .describe('Read what there is of a session that is still running, was stopped or failed.');
