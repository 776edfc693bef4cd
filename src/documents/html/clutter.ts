import { isElement, tags } from './dom.ts';

const UNSEEN_TAGS = tags(
  'script style title template noscript iframe object svg canvas video audio select textarea input datalist rt rp ' +
    'annotation annotation-xml',
);
const UNSEEN_STYLE =
  /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size)\s*:\s*0(?:px)?\s*(?:;|$))/i;
const UNSEEN_CLASS = /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text|headerlink|mw-editsection)(?:\s|$)/i;

/** Removes each element that `unwanted` picks, without looking inside it. */
export function prune(parent: Element, unwanted: (element: Element) => boolean): void {
  for (let node = parent.firstChild; node; ) {
    const next = node.nextSibling;
    if (isElement(node)) {
      if (unwanted(node)) node.remove();
      else prune(node, unwanted);
    }
    node = next;
  }
}

export function removeUnseen(root: Element): void {
  prune(
    root,
    (e) =>
      UNSEEN_TAGS.has(e.localName) ||
      e.hasAttribute('hidden') ||
      UNSEEN_STYLE.test(e.getAttribute('style') ?? '') ||
      UNSEEN_CLASS.test(e.getAttribute('class') ?? ''),
  );
}
