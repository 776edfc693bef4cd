// The CPU time of HTML to Markdown, beside Readability on linkedom, on a folder of saved pages or on our own docs.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import MarkdownIt from 'markdown-it';
import { print } from '../src/cli/terminal.ts';
import { readDocument } from '../src/documents/read.ts';

const ROUNDS = 3;
const WARM_UP_PAGES = 50;
/** The docs are short, and one pass over them would measure mostly the compiler. */
const DOCS_COPIES = 10;

type Pipeline = (bytes: Buffer) => unknown;

const ours: Pipeline = (bytes) =>
  readDocument({ bytes, url: 'https://example.com/', contentType: 'text/html; charset=utf-8', markdown: true });
/** It stops at HTML, so it does less than ours. */
const readability: Pipeline = (bytes) => new Readability(parseHTML(bytes.toString()).document).parse();

async function cpuSeconds(pipeline: Pipeline, pages: Buffer[]): Promise<number> {
  const before = process.cpuUsage();
  for (const page of pages) await pipeline(page);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function pagesIn(folder: string): Buffer[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.html?(\.gz)?$/.test(name))
    .map((name) => (name.endsWith('.gz') ? gunzipSync : Buffer.from)(readFileSync(join(folder, name))));
}

/** Real pages have far more clutter than these, so they make the better measure. */
function docsAsArticles(): Buffer[] {
  const docs = new URL('../docs/', import.meta.url);
  const names = readdirSync(docs).filter((name) => name.endsWith('.md'));
  const menu = `<ul>${names.map((name) => `<li><a href="/${name}">${name}</a></li>`).join('')}</ul>`;
  return names.map((name) => {
    const article = new MarkdownIt().render(readFileSync(new URL(name, docs), 'utf8'));
    const body = `<nav>${menu}</nav><article>${article}</article><footer>${menu}</footer>`;
    return Buffer.from(`<!doctype html><html><head><title>${name}</title></head><body>${body}</body></html>`);
  });
}

const [folder] = process.argv.slice(2);
const pages = folder ? pagesIn(folder) : Array.from({ length: DOCS_COPIES }, docsAsArticles).flat();
if (pages.length === 0) {
  print('Usage: npm run bench:reading [-- FOLDER], where FOLDER holds .html or .html.gz files.');
  process.exit(2);
}

for (const pipeline of [ours, readability]) await cpuSeconds(pipeline, pages.slice(0, WARM_UP_PAGES));
print(`${pages.length} pages, Node ${process.versions.node}. CPU seconds:`);
for (let round = 1; round <= ROUNDS; round++) {
  const own = await cpuSeconds(ours, pages);
  const other = await cpuSeconds(readability, pages);
  print(
    `Round ${round}: Webhound ${own.toFixed(2)}, Readability ${other.toFixed(2)}, ratio ${(own / other).toFixed(2)}`,
  );
}
