import { z } from 'zod';
import { paginate } from '../paging.ts';
import { cursor, session_id } from '../parameters.ts';
import { presentSkipped, presentSource, UNTRUSTED } from '../present/evidence.ts';
import { pageSummary } from '../present/reading.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

export const getSources = defineTool({
  name: 'webhound_get_sources',
  title: 'List the sources',
  description:
    'Lists the pages and files that a session read, cited ones first, with dates and whether each is first or third ' +
    'party, then those it skipped and why. Use it to judge coverage. Works while the session runs. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({ session_id, cursor }),
  async run(args, { sessions, caller: { userId }, profile }) {
    const { id, done, table } = await sessions.status(userId, args.session_id);
    const findings = await sessions.findings(userId, id);
    const sources = findings.sources.map((source) => presentSource(source, id));
    const skipped = findings.skipped.map(presentSkipped);
    return paginate({
      subject: `sources ${id}`,
      cursor: args.cursor,
      pageBytes: profile.pageBytes,
      lists: [sources, skipped],
      present: (take, truncated) => ({
        summary: pageSummary(
          `Sources read${done ? '' : ' so far'}: ${sources.length}. Skipped: ${skipped.length}.`,
          truncated,
        ),
        ...UNTRUSTED,
        session_id: id,
        done,
        ...(table && { provenance_level: 'dataset_cell' }),
        source_count: take(sources).length,
        total: sources.length,
        complete_sources: done && !truncated,
        sources: take(sources),
        skipped: take(skipped),
      }),
    });
  },
});
