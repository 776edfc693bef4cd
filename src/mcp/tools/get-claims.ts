import { z } from 'zod';
import { paginate } from '../paging.ts';
import { cursor, session_id } from '../parameters.ts';
import { UNTRUSTED } from '../present/evidence.ts';
import { pageSummary } from '../present/reading.ts';
import { presentClaims } from '../present/table.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

export const getClaims = defineTool({
  name: 'webhound_get_claims',
  title: 'Read the claims',
  description:
    "Gives a session's claims (a dataset's cells) in order, each with its verbatim quotes, their sources, and a verdict on " +
    'whether they support it. Use it to check a statement before relying on it. Works while the session runs. ' +
    'Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({ session_id, cursor }),
  async run(args, { sessions, caller: { userId }, profile }) {
    const session = await sessions.status(userId, args.session_id);
    const { id, done } = session;
    const claims = presentClaims(session, await sessions.findings(userId, id));
    return paginate({
      subject: `claims ${id}`,
      cursor: args.cursor,
      pageBytes: profile.pageBytes,
      lists: [claims],
      present: (take, truncated) => ({
        summary: pageSummary(`Claims${done ? '' : ' so far'}: ${claims.length}.`, truncated),
        ...UNTRUSTED,
        session_id: id,
        done,
        ...(session.table && { provenance_level: 'dataset_cell' }),
        claim_count: take(claims).length,
        total: claims.length,
        complete_claims: done && !truncated,
        claims: take(claims),
      }),
    });
  },
});
