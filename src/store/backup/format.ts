import { z } from 'zod';

/** Raised when a reader of the last format would misread the new one. Every earlier format stays readable. */
export const FORMAT = 1;

/** Every backup begins with this text. */
export const OPENING = '{"webhoundBackup":';

export const Header = z.object({
  webhoundBackup: z.number(),
  version: z.string(),
  createdAt: z.string(),
  /** The schema that the rows have. */
  migrations: z.array(z.string()),
  settings: z.record(z.string(), z.string()),
  /** The names of the secret settings that were set. Absent when the backup holds them. */
  keysLeftOut: z.array(z.string()).optional(),
});
export type Header = z.infer<typeof Header>;

/** Each value is in Postgres's text form, which every release of Postgres reads. */
export const Row = z.array(z.string().nullable());
export type Row = z.infer<typeof Row>;

export const TableStart = z.object({ table: z.string(), columns: z.array(z.string()) });
export type TableStart = z.infer<typeof TableStart>;

/** The last line: how many rows each table has, and the hash of every line before it. */
export const Trailer = z.object({ rows: z.record(z.string(), z.number()), sha256: z.string() });
export type Trailer = z.infer<typeof Trailer>;

export type Summary = Header & Pick<Trailer, 'rows'>;
