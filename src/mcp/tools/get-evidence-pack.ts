import { z } from 'zod';
import { allow_partial, cursor, kind, session_id } from '../parameters.ts';
import { completionStateOf } from '../present/completion.ts';
import { deferredReply, isReadable, presentKinds } from '../present/reading.ts';
import { readEverything } from '../read-everything.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

const include = (part: string) => z.boolean().default(true).describe(`False leaves out ${part}.`);

export const getEvidencePack = defineTool({
  name: 'webhound_get_evidence_pack',
  title: 'Read everything',
  description:
    'Gives all of a finished session: report or rows, questions, claims with quotes, sources, working documents and usage. ' +
    'It is long: use it to audit or archive, and webhound_get_output to read. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({
    session_id,
    include_working_docs: include('working documents and earlier reports'),
    include_claims: include('the claims'),
    include_sources: include('the sources'),
    kind,
    allow_partial,
    cursor,
  }),
  async run(args, call) {
    const session = await call.sessions.status(call.caller.userId, args.session_id);
    if (!isReadable(session, args)) {
      const deferred = deferredReply(session, call.settings.publicUrl);
      return { ...deferred, evidence_pack_deferred_until_done: true, complete_evidence_pack: false };
    }
    const parts = {
      working_documents: args.include_working_docs,
      claims: args.include_claims,
      sources: args.include_sources,
    };
    return readEverything(
      session,
      {
        summary: 'The evidence pack.',
        parts,
        cursor: args.cursor,
        fields: (isAll, omitted) => {
          const isWhole = isAll && completionStateOf(session) === 'completed';
          return {
            ...presentKinds(session, args),
            complete_evidence_pack: isWhole,
            complete_session: isWhole,
            excluded_by_request: omitted,
          };
        },
      },
      call,
    );
  },
});
