import { z } from 'zod';
import { paginate } from '../paging.ts';
import { cursor } from '../parameters.ts';
import { pageSummary } from '../present/reading.ts';
import { presentHeader } from '../present/session.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

const KINDS = { all: undefined, research: 'report', extraction: 'dataset' } as const;
const STATUSES = {
  all: undefined,
  active: 'active',
  awaiting_input: 'awaiting_input',
  researching: 'researching',
  running: 'researching',
  completed: 'completed',
  failed: 'failed',
  cancelled: 'stopped',
  stopped: 'stopped',
} as const;

export const listSessions = defineTool({
  name: 'webhound_list_sessions',
  title: 'List sessions',
  description:
    "Lists the user's sessions, newest first, with status and cost. Use it to find a session's id, or to see whether " +
    'a question was researched before. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({
    status: z
      .enum([
        'all',
        'active',
        'researching',
        'running',
        'paused',
        'awaiting_input',
        'completed',
        'failed',
        'cancelled',
        'stopped',
      ])
      .default('all')
      .describe('Only sessions in this state. active means not ended.'),
    type: z
      .enum(['research', 'extraction', 'all'])
      .default('all')
      .describe('research is reports, extraction is datasets.'),
    limit: z.int().min(1).max(150).default(15).describe('Sessions on a page.'),
    page: z.int().min(1).default(1).describe('The page, from 1.'),
    cursor,
  }),
  async run({ status, type, limit, page, ...args }, { sessions, caller, settings, profile }) {
    // Only a checkpoint holds a session, so none is ever paused.
    const { sessions: found, total } =
      status === 'paused'
        ? { sessions: [], total: 0 }
        : await sessions.list(caller.userId, { status: STATUSES[status], kind: KINDS[type], page, limit });
    // The ids are what is paged, as a running session's cost changes from one call to the next.
    const ids = found.map(({ id }) => id);
    return paginate({
      subject: 'sessions',
      cursor: args.cursor,
      pageBytes: profile.pageBytes,
      lists: [ids],
      present: (take, truncated) => ({
        summary: pageSummary(`Sessions: ${total}.`, truncated),
        page,
        limit,
        total,
        count: take(ids).length,
        has_more: truncated || page * limit < total,
        sessions: found
          .filter(({ id }) => take(ids).includes(id))
          .map((session) => {
            const header = presentHeader(session, settings.publicUrl);
            return { ...header, title: header.name, created_at: session.createdAt };
          }),
      }),
    });
  },
});
