import { parseHTML } from 'linkedom';
import { Refusal } from '../refusal.ts';

const MAX_CHARACTERS = 20_000_000;
const MAX_ELEMENTS = 400_000;
const MAX_DEPTH = 1000;

export const tags = (list: string): ReadonlySet<string> => new Set(list.split(' '));

/** These have no end tag, or may leave it out, so they say nothing about depth. */
const SELF_ENDING = tags(
  'area base br col embed hr img input link meta param source track wbr p li dt dd tr td th option',
);

export const BLOCK_TAGS = tags(
  'address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure footer ' +
    'form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre section summary table tbody td ' +
    'tfoot th thead tr ul',
);

export const isElement = (node: Node): node is Element => node.nodeType === 1;
export const isText = (node: Node): node is Text => node.nodeType === 3;
export const isHeading = (element: Element): boolean => /^h[1-6]$/.test(element.localName);

/** One element around the whole source. linkedom supplies no missing html, head or body, so none is relied on. */
export function parseTree(source: string): Element {
  refuseOversized(source);
  const root = parseHTML(`<page-root>${source}`).document.documentElement;
  // linkedom keeps the case of attribute names, and old pages write them in capitals.
  if (/\s(?:HREF|CLASS|NAME|STYLE|CONTENT)=/.test(source)) {
    for (const element of root.querySelectorAll('*')) {
      for (const name of element.getAttributeNames()) {
        if (/[A-Z]/.test(name)) element.setAttribute(name.toLowerCase(), element.getAttribute(name) ?? '');
      }
    }
  }
  return root;
}

/** Text with its character references, such as &amp;, resolved. */
export const decodeEntities = (text: string): string =>
  text.includes('&') ? (parseTree(text.replaceAll('<', '&lt;')).textContent ?? '') : text;

/** In HTML, a slash at the end of a tag closes it only in drawings and formulas. */
const closesItself = (tag: string, name: string, open: string[]): boolean =>
  tag.endsWith('/>') && (name === 'svg' || open.includes('svg') || open.includes('math'));

/** Building a tree takes time that grows with the square of its depth, so depth is estimated first. */
export function refuseOversized(source: string): void {
  if (source.length > MAX_CHARACTERS) throw new Refusal('document_too_large', 'it has more than 20 MB of HTML');
  const open: string[] = [];
  let elements = 0;
  let rawText: string | undefined;
  for (const [whole, slash, written = ''] of source.matchAll(/<(\/?)([a-z][\w:-]{0,40})(?:[\s/][^<>]*)?>/gi)) {
    const name = written.toLowerCase();
    if (rawText) {
      if (slash && name === rawText) rawText = undefined;
    } else if (slash) {
      const at = open.lastIndexOf(name);
      if (at >= 0) open.length = at;
    } else if (++elements > MAX_ELEMENTS) {
      throw new Refusal('document_too_large', `it has more than ${MAX_ELEMENTS} elements`);
    } else if (name === 'script' || name === 'style') {
      rawText = name;
    } else if (!SELF_ENDING.has(name) && !closesItself(whole, name, open) && open.push(name) > MAX_DEPTH) {
      throw new Refusal('document_too_large', `its elements are nested more than ${MAX_DEPTH} deep`);
    }
  }
}

/** Removes each element that `unwanted` picks. Where it says `keep`, nothing inside the element is judged. */
export function prune(parent: Element, unwanted: (element: Element) => boolean | 'keep'): void {
  for (const child of [...parent.children]) {
    const verdict = unwanted(child);
    if (verdict === true) child.remove();
    else if (verdict === false) prune(child, unwanted);
  }
}
