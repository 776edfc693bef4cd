import { z } from 'zod';
import { FORMAT_NAMES } from './formats.ts';

/** What to export, as the tool, the route and a download link all spell it. */
export const ExportRequest = z.object({
  format: z
    .enum(FORMAT_NAMES)
    .default('auto')
    .describe('auto is md or csv. archive is a ZIP of all evidence, for `webhound verify`.'),
  select: z
    .enum(['output', 'working', 'latest', 'all'])
    .default('output')
    .describe('all is the result with every working document.'),
  doc_name: z.string().optional().describe('A document name or id. It wins over select.'),
});
export type ExportRequest = z.output<typeof ExportRequest>;
