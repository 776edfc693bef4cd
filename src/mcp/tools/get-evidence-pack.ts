import { z } from 'zod';
import type { SessionDocument } from '../../sessions/contract.ts';
import { paginate, piecesOf, type Take } from '../paging.ts';
import { allow_partial, cursor, kind, session_id } from '../parameters.ts';
import { completionStateOf } from '../present/completion.ts';
import { presentDocument, presentSkipped, presentSource, UNTRUSTED } from '../present/evidence.ts';
import { deferredReply, isReadable, pageSummary, presentKinds } from '../present/reading.ts';
import { presentAlerts, presentHeader } from '../present/session.ts';
import { presentClaims, presentColumns, presentRow } from '../present/table.ts';
import { presentUsage } from '../present/usage.ts';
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
  async run(args, { sessions, caller: { userId }, settings, profile }) {
    const session = await sessions.status(userId, args.session_id);
    if (!isReadable(session, args)) {
      const deferred = deferredReply(session, settings.publicUrl);
      return { ...deferred, evidence_pack_deferred_until_done: true, complete_evidence_pack: false };
    }
    const { id, output } = session;
    const parts = {
      working_documents: args.include_working_docs,
      claims: args.include_claims,
      sources: args.include_sources,
    };
    const omitted = Object.entries(parts).flatMap(([part, included]) => (included ? [] : [part]));
    const isWhole = completionStateOf(session) === 'completed' && omitted.length === 0;

    const findings = await sessions.findings(userId, id);
    const usage = presentUsage(await sessions.usage(userId, id));
    const wanted = (await sessions.documents(userId, id)).filter(
      (it) => parts.working_documents || it.id === output?.id,
    );
    const texts = (await Promise.all(wanted.map((it) => sessions.document(userId, id, it.id)))).map(toPagedText);
    const reports = texts.filter(({ fields }) => fields.is_output);
    const drafts = texts.filter(({ fields }) => !fields.is_output);
    const alerts = presentAlerts(session);
    const prompt = piecesOf(session.prompt);
    const { questions } = findings;
    const table = session.table && findings.table;
    const columns = table && presentColumns(table);
    const rows = table?.rows.map(presentRow) ?? [];
    const allClaims = presentClaims(session, findings);
    const claims = parts.claims ? allClaims : [];
    const sources = parts.sources ? findings.sources.map((source) => presentSource(source, id)) : [];
    const rejections = parts.claims ? findings.rejections : [];
    const skipped = parts.sources ? findings.skipped.map(presentSkipped) : [];

    return paginate({
      subject: `pack ${id} ${omitted}`,
      cursor: args.cursor,
      pageBytes: profile.pageBytes,
      lists: [
        alerts,
        prompt,
        ...reports.map(piecesIn),
        columns?.list ?? [],
        rows,
        questions,
        claims,
        rejections,
        sources,
        skipped,
        ...drafts.map(piecesIn),
      ],
      present: (take, truncated) => ({
        summary: pageSummary('The evidence pack.', truncated),
        ...UNTRUSTED,
        ...presentHeader(session, settings.publicUrl),
        alerts: take(alerts),
        ...presentKinds(session, args),
        complete_evidence_pack: isWhole && !truncated,
        complete_session: isWhole && !truncated,
        omitted,
        excluded_by_request: omitted,
        session: {
          session_id: id,
          prompt: take(prompt).join(''),
          created_at: session.createdAt,
          ended_at: session.endedAt,
        },
        artifacts: { primary_output_document_id: output?.id },
        usage,
        documents: [...reports, ...drafts].flatMap((text) => partOf(text, take)),
        ...(columns && { dataset: { ...columns.on(take), row_count: rows.length, rows: take(rows) } }),
        evidence: {
          claim_count: allClaims.length,
          source_count: findings.sources.length,
          questions: take(questions),
          ...(parts.claims && { claims: take(claims), rejections: take(rejections) }),
          ...(parts.sources && { sources: take(sources), skipped: take(skipped) }),
        },
      }),
    });
  },
});

const toPagedText = (document: SessionDocument) => ({
  fields: presentDocument(document),
  pieces: piecesOf(document.markdown),
});
type PagedText = ReturnType<typeof toPagedText>;

const piecesIn = ({ pieces }: PagedText): string[] => pieces;

/** A document that spans pages is on each of them, with the next part of its text. */
function partOf({ fields, pieces }: PagedText, take: Take) {
  const content_markdown = take(pieces).join('');
  return content_markdown ? [{ ...fields, content_markdown }] : [];
}
