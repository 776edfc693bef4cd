import { z } from 'zod';
import { paginate } from '../paging.ts';
import { cursor, session_id } from '../parameters.ts';
import { NOTE_STATUSES, presentNote } from '../present/notes.ts';
import { pageSummary } from '../present/reading.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

export const listSidecarNotes = defineTool({
  name: 'webhound_list_sidecar_notes',
  title: "List a session's notes",
  description:
    "Lists a session's notes, newest first. Use it to see which the planner has read, or to find a note's id. " +
    'Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({
    session_id,
    status: z
      .enum(['all', ...NOTE_STATUSES])
      .default('all')
      .describe('Only notes in this state.'),
    limit: z.int().min(1).max(100).default(50).describe('The most to list.'),
    cursor,
  }),
  async run({ status, limit, ...args }, { sessions, caller, profile }) {
    const all = await sessions.notes(caller.userId, args.session_id, status === 'all' ? undefined : status);
    const notes = all.slice(-limit).reverse().map(presentNote);
    return paginate({
      subject: `notes ${args.session_id}`,
      cursor: args.cursor,
      pageBytes: profile.pageBytes,
      lists: [notes],
      present: (take, truncated) => ({
        summary: pageSummary(`Notes: ${all.length}.`, truncated),
        session_id: args.session_id,
        total: all.length,
        count: take(notes).length,
        notes: take(notes),
        no_spend: true,
        interrupting: false,
      }),
    });
  },
});
