import { pageInput, readPage } from '../read-page.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

export const fetchPdf = defineTool({
  name: 'fetch_pdf',
  title: 'Read a PDF',
  description:
    "Gives a PDF's text with page marks and columns in reading order. Page through it with offset, or pass query " +
    'for just the matching passages. Spends nothing.',
  annotations: { ...READ_ONLY, openWorldHint: true },
  input: pageInput,
  run: readPage,
});
