import type { Claim, Evidence, Source } from '../research/results.ts';
import type { Selection } from './selection.ts';

export const evidenceRecord = ({ sourceId, url, quote, start, end, location }: Evidence) => ({
  source_id: sourceId,
  url,
  quote,
  start,
  end,
  location,
});

const EXPLANATIONS: Record<Claim['method'], string> = {
  quote: 'The claim is the quote itself.',
  code: 'The claim was compared with its quotes by checks in code.',
  model: 'The claim was compared with its quotes by a model.',
};

export const traceRecord = (claim: Claim) => ({
  id: claim.id,
  type: 'claim',
  claim: claim.text,
  question: claim.question,
  verdict: claim.verdict,
  method: claim.method,
  explanation: EXPLANATIONS[claim.method],
  confidence: claim.confidence,
  sources: [...new Set(claim.evidence.map(({ url }) => url))],
  evidence: claim.evidence.map(evidenceRecord),
  depends_on: claim.dependsOn,
  disputed_by: claim.disputedBy,
});

export const sourceRecord = ({ id, number, url, title, party, publishedAt, fetchedAt }: Source) => ({
  source_id: id,
  number,
  url,
  title,
  party,
  published_at: publishedAt,
  fetched_at: fetchedAt,
});

export function toTraces({ session, findings, documents }: Selection): string {
  const file = {
    session_id: session.id,
    title: session.title,
    documents: documents.map(({ name, role, markdown }) => ({ doc_name: name, role, content_markdown: markdown })),
    traces: findings.claims.map(traceRecord),
    sources: findings.sources.map(sourceRecord),
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}
