import { z } from 'zod';

/** What a memory may hold. More is refused, never cut. */

export const MAX_CONTENT = 8000;
export const MAX_BATCH = 50;
export const MAX_IMPORT_BATCH = 200;
export const COMPRESS_FROM = 400;

export const Content = z.string().trim().min(1).max(MAX_CONTENT);
export const Tags = z.array(z.string().trim().min(1).max(40)).max(20);
export const Label = z.string().trim().max(80);

/** Milliseconds since 1970, up to the end of the year 9999. Ten digits are surely seconds, as no memory is from 1970. */
export const Time = z
  .int()
  .min(0)
  .max(Date.UTC(10_000, 0) - 1)
  .refine((time) => time < 1e9 || time >= 1e10, 'must be in milliseconds, not seconds');

export const NoteLimits = z.object({
  content: Content,
  tags: Tags.optional(),
  writtenBy: Label.optional(),
  sessionId: Label.optional(),
});
