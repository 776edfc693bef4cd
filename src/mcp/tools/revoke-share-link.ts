import { z } from 'zod';
import { session_id } from '../parameters.ts';
import { defineTool } from '../tool.ts';

export const revokeShareLink = defineTool({
  name: 'webhound_revoke_share_link',
  title: 'Revoke a share link',
  description: "Ends a session's share link for good, when the user asks. The session is kept. Does not spend.",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: z.object({ session_id }),
  async run({ session_id }, { exports, caller }) {
    const revoked = await exports.shares.revoke(caller.userId, session_id);
    const summary = revoked ? 'The link no longer works.' : 'The session had no share link.';
    return { summary, session_id, revoked, is_public: false };
  },
});
