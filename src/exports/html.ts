import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';
import type { Findings } from '../research/results.ts';
import type { Selection } from './selection.ts';
import { datasetTable } from './table-html.ts';
import { type Part, parseMarkdown } from './tree.ts';

type Markup = ReturnType<typeof html>;

const STYLE = `
:root { color-scheme: light dark; --line: #8886; }
body { max-width: 48rem; margin: 2rem auto; padding: 0 1.25rem; font: 1rem/1.55 system-ui, sans-serif; overflow-wrap: anywhere; }
body:has(.dataset) { max-width: 80rem; }
h1, h2, h3 { line-height: 1.25; }
li, li > p { margin: 0.4rem 0; }
li:target { background: #f0a16533; }
article + article { margin-top: 3rem; border-top: 1px solid var(--line); }
pre { padding: 0.75rem; background: #8882; overflow-x: auto; }
blockquote { margin: 0.5rem 0; padding-inline-start: 1rem; border-inline-start: 3px solid var(--line); font-size: 0.9rem; white-space: pre-wrap; }
table { display: block; overflow-x: auto; overflow-wrap: normal; border-collapse: collapse; }
th, td { padding: 0.45rem 0.75rem; border-bottom: 1px solid var(--line); text-align: start; vertical-align: top; }
td blockquote { min-width: 14rem; overflow-wrap: anywhere; }
summary { cursor: pointer; }
`;

/** The file carries its own policy, so it holds when the file is opened from disk too. */
const POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; base-uri 'none'; form-action 'none'`;

interface Anchors {
  /** Keeps the sources of two documents in one file apart. */
  prefix: string;
  quotesOf(sourceNumber: number): Markup[];
}

function render(part: Part, anchors: Anchors): Markup {
  const { type, tag, content, href, sourceNumber } = part;
  const inner = part.children.map((child) => render(child, anchors));
  if (sourceNumber)
    return html`<li id="${anchors.prefix}${sourceNumber}">${inner}${anchors.quotesOf(sourceNumber)}</li>`;
  switch (type) {
    case 'text':
      return html`${content}`;
    case 'softbreak':
    case 'hardbreak':
      return html`<br>`;
    case 'citation':
      return html`<a href="#${anchors.prefix}${content}">[${content}]</a>`;
    case 'link':
      return html`<a href="${href}" rel="noreferrer">${inner}</a>`;
    case 'fence':
    case 'code_block':
      return html`<pre><code>${content}</code></pre>`;
    default:
      return html`<${tag}${/^(p|h\d|t[dh])$/.test(tag) && raw(' dir="auto"')}>${content}${inner}</${tag}>`;
  }
}

function quotesOf({ claims, sources }: Findings, sourceNumber: number): Markup[] {
  const source = sources.find(({ number }) => number === sourceNumber);
  const evidence = claims.flatMap((claim) => claim.evidence).filter(({ sourceId }) => sourceId === source?.id);
  const quotes = new Set(evidence.map(({ quote, location }) => `“${quote}”${location ? ` (${location})` : ''}`));
  return [...quotes].map((quote) => html`<blockquote dir="auto">${quote}</blockquote>`);
}

/** One file that loads nothing and runs nothing. A mark leads to its source, with the quotes taken from it. */
export async function toHtml({ session, findings, table, documents, report }: Selection): Promise<string> {
  const articles = documents.map((document, at) => {
    const anchors: Anchors = {
      prefix: `source-${at + 1}-`,
      quotesOf: (number) => (document === report ? quotesOf(findings, number) : []),
    };
    return html`<article>${parseMarkdown(document.markdown).map((part) => html`${render(part, anchors)}\n`)}</article>\n`;
  });
  const rows =
    table &&
    html`<article><h1 dir="auto">${session.title}</h1><p>Open a value to see its quotes.</p>${datasetTable(table)}</article>`;
  return String(
    await html`<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="${raw(POLICY)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${session.title}</title>
<style>${raw(STYLE)}</style>
</head>
<body>
${rows}${articles}</body>
</html>
`,
  );
}
