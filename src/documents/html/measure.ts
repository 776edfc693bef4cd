import { BLOCK_TAGS, isElement, isText } from './dom.ts';

/** Counts of an element's characters, white space aside. */
export interface Size {
  all: number;
  linked: number;
  /** Those in sentences, code or table cells, as opposed to labels and links. */
  prose: number;
}

export type Sizes = (element: Element) => Size;

const SENTENCE_END = /[.!?:。！？]["'”’)]?\s*$/;

export function measure(root: Element): Sizes {
  const sizes = new Map<Element, Size>();

  /** `line` gathers the text that stands directly in the nearest block. */
  function visit(element: Element, outerLine: { plain: string; linked: number }, inLink: boolean): Size {
    const tag = element.localName;
    const size = { all: 0, linked: 0, prose: 0 };
    const line = BLOCK_TAGS.has(tag) || element === root ? { plain: '', linked: 0 } : outerLine;
    const linked = inLink || (tag === 'a' && element.hasAttribute('href'));
    for (let child = element.firstChild; child; child = child.nextSibling) {
      if (isElement(child)) {
        const inner = visit(child, line, linked);
        size.all += inner.all;
        size.linked += inner.linked;
        size.prose += inner.prose;
      } else if (isText(child)) {
        const text = child.data.replace(/\s+/g, '');
        size.all += text.length;
        size.linked += linked ? text.length : 0;
        if (linked) line.linked += text.length;
        else line.plain += text;
      }
    }
    if (line !== outerLine && isProse(tag, line.plain, line.linked)) size.prose += line.plain.length;
    sizes.set(element, size);
    return size;
  }

  visit(root, { plain: '', linked: 0 }, false);
  return (element) => sizes.get(element) ?? { all: 0, linked: 0, prose: 0 };
}

function isProse(tag: string, plain: string, linked: number): boolean {
  if (tag === 'pre' || tag === 'td') return plain.length > linked;
  return plain.length * 2 > linked && plain.length >= (SENTENCE_END.test(plain) ? 12 : 70);
}
