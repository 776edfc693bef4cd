import { z } from 'zod';
import { pageInput, readPage } from '../read-page.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

export const fetchPage = defineTool({
  name: 'fetch_page',
  title: 'Read a page',
  description:
    "Gives a web page's main content as Markdown, with tables, code and links. Also reads PDFs, JSON and feeds. " +
    'Page through a long one with offset, or pass query for just the matching passages. Spends nothing.',
  annotations: { ...READ_ONLY, openWorldHint: true },
  input: pageInput.extend({
    render: z.boolean().default(false).describe('Use a browser, when content that scripts add is missing.'),
  }),
  run: readPage,
});
