import { Hono } from 'hono';
import { z } from 'zod';
import { parseArguments } from '../arguments.ts';
import { WebhoundError } from '../errors.ts';
import { exportTable, TABLE_FORMATS } from '../exports/table.ts';
import type { Services } from '../services.ts';
import type { Authenticated } from './credentials.ts';
import { success } from './responses.ts';

const Query = z.object({ format: z.enum(TABLE_FORMATS).default('csv') });

export function exportRoutes({ sessions }: Services): Hono<Authenticated> {
  return new Hono<Authenticated>().get('/sessions/:id/export', async (context) => {
    const { format } = parseArguments(Query, context.req.query());
    const id = context.req.param('id');
    const { table } = await sessions.findings(context.var.caller.userId, id);
    if (!table?.rows.length) {
      throw new WebhoundError('EMPTY_OUTPUT', 'The session has no rows to export.', {
        status: 422,
        nextAction: 'Name a dataset that has found some.',
      });
    }
    const { content, mimeType } = await exportTable(table, format);
    const bytes = Buffer.from(content);
    return success({
      filename: `${id}.${format}`,
      mime_type: mimeType,
      size_bytes: bytes.length,
      ...(typeof content === 'string'
        ? { encoding: 'utf8', content }
        : { encoding: 'base64', content: bytes.toString('base64') }),
    });
  });
}
