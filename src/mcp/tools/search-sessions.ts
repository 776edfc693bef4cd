import { z } from 'zod';
import { paginate } from '../paging.ts';
import { cursor } from '../parameters.ts';
import { UNTRUSTED } from '../present/evidence.ts';
import { pageSummary } from '../present/reading.ts';
import { presentHeader } from '../present/session.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

const SEARCHED_LENGTH = 2000;

export const searchSessions = defineTool({
  name: 'webhound_search_sessions',
  title: 'Search sessions',
  description:
    "Finds the user's sessions by the words and meaning of their prompts, reports and claims, best first, " +
    'each with the matching passage. Use it for earlier research on a topic; for the newest, use webhound_list_sessions. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({
    query: z.string().min(2).describe('A question, keywords or a title.'),
    limit: z.int().min(1).max(50).default(10).describe('The most results.'),
    cursor,
  }),
  async run(args, { sessions, caller, settings, profile }) {
    const query = args.query.slice(0, SEARCHED_LENGTH);
    const { found, total, mode, notes } = await sessions.search(caller.userId, query, args.limit);
    const cut = query === args.query ? '' : ` Only the query's first ${SEARCHED_LENGTH} characters were used.`;
    // The ids are what is paged, as a running session's cost changes from one call to the next.
    const ids = found.map(({ session }) => session.id);
    return paginate({
      subject: `search ${query}`,
      cursor: args.cursor,
      pageBytes: profile.pageBytes,
      lists: [ids],
      present: (take, truncated) => ({
        summary: pageSummary([`Sessions that match: ${total}.${cut}`, ...notes].join(' '), truncated),
        ...UNTRUSTED,
        query,
        mode,
        total,
        count: take(ids).length,
        active_exact_matches_added: found.filter(({ session, isTitle }) => isTitle && !session.done).length,
        results: found
          .filter(({ session }) => take(ids).includes(session.id))
          .map(({ session, matchedIn, passage: { text, field, traceId } }) => {
            const header = presentHeader(session, settings.publicUrl);
            const match = { matched_in: matchedIn, excerpt: text, excerpt_from: field, trace_id: traceId ?? undefined };
            return { ...header, title: header.name, created_at: session.createdAt, ...match };
          }),
      }),
    });
  },
});
