import { z } from 'zod';
import { session_id } from '../parameters.ts';
import { watchReply } from '../present/session.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

export const watch = defineTool({
  name: 'webhound_watch',
  title: 'Look at a session',
  description:
    "Gives a session's status, activity, cost and alerts at once. Use it for a look between other work; to await the " +
    'end, use webhound_wait. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({ session_id }),
  run: async (args, { sessions, caller, settings }) =>
    watchReply(await sessions.status(caller.userId, args.session_id), settings.publicUrl),
});
