const words = (list: string): string[] => list.split(' ').map((extension) => `.${extension}`);

/** How a file is read. `code` keeps its lines as they are; `text` is prose, whose wrapped lines are rejoined. */
export type Reading = 'html' | 'pdf' | 'markdown' | 'text' | 'code' | 'csv' | 'xlsx' | 'docx' | 'vtt';

const EXTENSIONS: [Reading, string[]][] = [
  ['html', words('html htm xhtml')],
  ['pdf', words('pdf')],
  ['csv', words('csv tsv')],
  ['xlsx', words('xlsx')],
  ['docx', words('docx')],
  ['vtt', words('vtt')],
  ['markdown', words('md markdown mdx')],
  ['text', words('txt text rst adoc asciidoc org tex')],
  ['code', words('json jsonl yaml yml toml ini xml log sql graphql proto sh css')],
  ['code', words('js jsx mjs cjs ts tsx py rb go rs java kt scala swift c h cc cpp hpp cs php lua r ex exs')],
];

/** In lower case with the dot, as `extname` gives them. */
export const READABLE_EXTENSIONS: ReadonlySet<string> = new Set(EXTENSIONS.flatMap(([, extensions]) => extensions));

export const readingOfExtension = (extension: string): Reading | undefined =>
  EXTENSIONS.find(([, extensions]) => extensions.includes(extension.toLowerCase()))?.[0];
