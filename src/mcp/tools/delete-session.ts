import { z } from 'zod';
import { session_id } from '../parameters.ts';
import { defineTool } from '../tool.ts';

const MOST_IDS = 200;

export const deleteSession = defineTool({
  name: 'webhound_delete_session',
  title: 'Delete a session',
  description:
    'Deletes an ended session for good, with its reports, links and the stored pages that no other session uses. ' +
    'Use it only when the user asks; to halt one, use webhound_stop. Gives no spend back.',
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: z.object({
    session_id,
    user_requested_delete: z
      .boolean()
      .refine(Boolean, 'must be true: delete a session only when the user asks')
      .describe('Must be true, to confirm that the user asked for this.'),
    delete_uploads: z.boolean().default(false).describe('Also delete the uploads that no other session uses.'),
  }),
  async run({ session_id, delete_uploads }, { sessions, caller }) {
    const uploads = await sessions.ownUploads(caller.userId, session_id);
    const snapshots = await sessions.delete(caller.userId, session_id, { withUploads: delete_uploads });
    const fate = delete_uploads ? 'deleted too' : 'kept: offer to delete them (webhound_manage_files)';
    const ofUploads = uploads.length > 0 ? ` The uploads that only it used (${uploads.length}) are ${fate}.` : '';
    return {
      summary: `The session is deleted.${ofUploads}`,
      session_id,
      deleted: true,
      snapshots_deleted: snapshots,
      uploads_deleted: delete_uploads ? uploads.length : 0,
      uploads_kept: delete_uploads ? 0 : uploads.length,
      unused_file_ids: delete_uploads ? [] : uploads.slice(0, MOST_IDS).map(({ id }) => id),
    };
  },
});
