import { z } from 'zod';
import { session_id } from '../parameters.ts';
import { presentSnapshot, summaryOf } from '../present/session.ts';
import { defineTool } from '../tool.ts';

export const stop = defineTool({
  name: 'webhound_stop',
  title: 'Stop a session',
  description:
    'Stops a running session before it writes its report. Its evidence is kept, and webhound_resume goes on from ' +
    'there. Use it only when the user asks, never because a session is slow. Ends its spending.',
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  input: z.object({
    session_id,
    user_requested_stop: z
      .boolean()
      .refine(Boolean, 'must be true: stop a session only when the user asks')
      .describe('Must be true, to confirm that the user asked for this.'),
  }),
  async run(args, { sessions, caller, settings }) {
    const session = await sessions.stop(caller.userId, args.session_id);
    const stopped = session.status === 'stopped';
    return {
      summary: `${stopped ? '' : 'There was nothing to stop. '}${summaryOf(session)}`,
      ...presentSnapshot(session, settings.publicUrl),
      stopped,
    };
  },
});
