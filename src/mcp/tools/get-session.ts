import { z } from 'zod';
import { cursor, session_id } from '../parameters.ts';
import { EVERY_PART, readEverything } from '../read-everything.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

export const getSession = defineTool({
  name: 'webhound_get_session',
  title: 'Read a session as it stands',
  description:
    'Gives all that a session holds, finished or not: documents, rows, claims, sources, notes, messages and usage. ' +
    'It is long: for the result use webhound_get_output, for progress webhound_watch. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({ session_id, cursor }),
  async run(args, call) {
    const session = await call.sessions.status(call.caller.userId, args.session_id);
    const summary = `The session${session.done ? '' : ' so far'}.`;
    return readEverything(session, { summary, parts: EVERY_PART, cursor: args.cursor }, call);
  },
});
