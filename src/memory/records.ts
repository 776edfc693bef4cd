import { z } from 'zod';
import { type Imported, MEMORY_STATES, type Memory } from './contract.ts';
import { Content, Label, Tags, Time } from './limits.ts';

const Id = z.string().regex(/^[\w-]{1,80}$/, 'must be up to 80 letters, digits and hyphens');

/** A memory as it is exported. An import needs only `content`. */
export const MemoryRecord = z.object({
  id: Id.nullish(),
  content: Content,
  short: Content.nullish(),
  tags: Tags.nullish(),
  written_by: Label.nullish(),
  session_id: Label.nullish(),
  source: z
    .object({
      session_id: Label,
      claim_id: z.string().max(200),
      url: z.string().max(8000),
      quote: z.string().max(20_000),
    })
    .nullish(),
  created_at: Time.nullish(),
  state: z.enum(MEMORY_STATES).nullish(),
  retired_at: Time.nullish(),
  history_id: Id.nullish(),
});
export type MemoryRecord = z.output<typeof MemoryRecord>;

export const toRecord = ({ source, ...memory }: Memory): MemoryRecord => ({
  id: memory.id,
  content: memory.content,
  short: memory.short,
  tags: memory.tags,
  written_by: memory.writtenBy,
  session_id: memory.sessionId,
  source: source && { session_id: source.sessionId, claim_id: source.claimId, url: source.url, quote: source.quote },
  created_at: memory.createdAt.getTime(),
  state: memory.state,
  retired_at: memory.retiredAt?.getTime(),
  history_id: memory.historyId,
});

const dateOf = (time?: number | null) => (typeof time === 'number' ? new Date(time) : undefined);

export const fromRecord = ({ source, ...record }: MemoryRecord): Imported => ({
  id: record.id ?? undefined,
  content: record.content,
  short: record.short ?? undefined,
  tags: record.tags ?? undefined,
  writtenBy: record.written_by ?? undefined,
  sessionId: record.session_id ?? undefined,
  source: source
    ? { sessionId: source.session_id, claimId: source.claim_id, url: source.url, quote: source.quote }
    : undefined,
  createdAt: dateOf(record.created_at),
  state: record.state ?? undefined,
  retiredAt: dateOf(record.retired_at),
  historyId: record.history_id ?? undefined,
});
