import { assemble, collapse, type Draft, resolveLink } from '../blocks.ts';
import type { Link, ParsedDocument } from '../document.ts';
import { toMarkdown } from '../to-markdown.ts';
import { parseTree } from './dom.ts';
import { draftsOf } from './drafts.ts';
import { linkedDataDrafts } from './linked-data.ts';
import { findMainContent } from './main-content.ts';
import { metadataOf } from './metadata.ts';
import { removeUnseen } from './unseen.ts';

export function readHtml(source: string, url: string | undefined, withMarkdown = false): ParsedDocument {
  const root = parseTree(source);
  const base = resolveLink(root.querySelector('base[href]')?.getAttribute('href'), url) ?? url;
  // Finding the main content takes the rest out of the tree, so what needs the whole page comes first.
  const metadata = metadataOf(root, base);
  const everyLink = linksOf(root, base);
  const data = linkedDataDrafts(root);
  const drafts = draftsOf(findMainContent(root), base);
  const { text, blocks, links } = assemble([...drafts, ...data]);
  const inContent = new Set(links.map((link) => link.url));
  const others = everyLink.filter((link) => !inContent.has(link.url));
  return {
    format: 'html',
    ...metadata,
    text,
    blocks,
    links: [...links, ...others],
    ...(withMarkdown && { markdown: toMarkdown(drafts) }),
  };
}

/** The blocks of a piece of HTML within another format. */
export function draftsOfFragment(source: string, base: string | undefined): Draft[] {
  const root = parseTree(source);
  removeUnseen(root);
  return draftsOf(root, base);
}

function linksOf(root: Element, base: string | undefined): Link[] {
  const links = new Map<string, Link>();
  for (const anchor of root.querySelectorAll('a')) {
    const url = resolveLink(anchor.getAttribute('href'), base);
    if (!url || links.get(url)?.text) continue;
    links.set(url, {
      url,
      text: collapse(anchor.textContent ?? '') || collapse(anchor.getAttribute('aria-label') ?? ''),
    });
  }
  return [...links.values()];
}
