import { Parser } from 'htmlparser2';
import { parseHTML } from 'linkedom';
import { Refusal } from '../refusal.ts';

const MAX_CHARACTERS = 20_000_000;
const MAX_ELEMENTS = 400_000;
const MAX_DEPTH = 2000;

export const tags = (list: string): ReadonlySet<string> => new Set(list.split(' '));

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

/**
 * Building a tree takes time that grows with the square of its depth, so the source is measured first. It is done with
 * linkedom's own parser, as any other would disagree with it on broken markup.
 */
export function refuseOversized(source: string, { xmlMode = false } = {}): void {
  if (source.length > MAX_CHARACTERS) throw new Refusal('document_too_large', 'it has more than 20 MB of HTML');
  let depth = 0;
  let elements = 0;
  const counter = {
    onopentagname() {
      if (++elements > MAX_ELEMENTS)
        throw new Refusal('document_too_large', `it has more than ${MAX_ELEMENTS} elements`);
      if (++depth > MAX_DEPTH)
        throw new Refusal('document_too_large', `its elements are nested more than ${MAX_DEPTH} deep`);
    },
    onclosetag() {
      depth--;
    },
  };
  new Parser(counter, { xmlMode, decodeEntities: false }).end(source);
}

/** Removes each element that `unwanted` picks. Where it says `keep`, nothing inside the element is judged. */
export function prune(parent: Element, unwanted: (element: Element) => boolean | 'keep'): void {
  for (const child of [...parent.children]) {
    const verdict = unwanted(child);
    if (verdict === true) child.remove();
    else if (verdict === false) prune(child, unwanted);
  }
}
