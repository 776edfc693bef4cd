import { z } from 'zod';
import { session_id } from '../parameters.ts';
import { defineTool } from '../tool.ts';

export const deleteSession = defineTool({
  name: 'webhound_delete_session',
  title: 'Delete a session',
  description:
    'Deletes an ended session for good, with its reports, links and the stored pages that no other session uses. ' +
    'Uploads stay. Use it only when the user asks; to halt one, use webhound_stop. Gives no spend back.',
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: z.object({
    session_id,
    user_requested_delete: z
      .boolean()
      .refine(Boolean, 'must be true: delete a session only when the user asks')
      .describe('Must be true, to confirm that the user asked for this.'),
  }),
  async run({ session_id }, { sessions, caller }) {
    const snapshots = await sessions.delete(caller.userId, session_id);
    return { summary: 'The session is deleted.', session_id, deleted: true, snapshots_deleted: snapshots };
  },
});
