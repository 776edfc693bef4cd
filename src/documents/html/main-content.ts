import { locateArticle } from './article.ts';
import { tags } from './dom.ts';
import { removeFurniture } from './furniture.ts';
import { measure, type Sizes } from './measure.ts';
import { pageKindOf } from './metadata.ts';
import { removeUnmarkedClutter } from './unmarked-clutter.ts';
import { removeUnseen } from './unseen.ts';

const TEXT_TAGS = tags('p pre ul ol dl blockquote table');

/** The element that holds the page's own content, with the clutter taken out of it. It changes the tree. */
export function findMainContent(root: Element): Element {
  const kind = pageKindOf(root);
  removeUnseen(root);
  removeFurniture(root, kind);
  const sizeOf = measure(root);
  let content = narrow(root, sizeOf);
  if (kind === 'article' && hasRivals(content, sizeOf)) {
    const article = locateArticle(content);
    if (article && sizeOf(article).prose > sizeOf(content).prose * 0.2) content = widen(article, content, sizeOf);
  }
  removeUnmarkedClutter(content);
  return content;
}

/** Steps inward for as long as one child holds nearly all the text that is not links. */
function narrow(root: Element, sizeOf: Sizes): Element {
  const weightOf = (element: Element) => {
    const { all, linked, prose } = sizeOf(element);
    return prose + (all - linked - prose) * 0.2 + linked * 0.02;
  };
  let content = root;
  for (;;) {
    const needed = Math.max(weightOf(content) * 0.8, weightOf(root) * 0.6);
    const heaviest = [...content.children].find((child) => weightOf(child) > needed);
    if (!heaviest || isPartOfText(heaviest, sizeOf)) return content;
    content = heaviest;
  }
}

function widen(element: Element, limit: Element, sizeOf: Sizes): Element {
  const parent = element.parentElement;
  return element !== limit && parent && isPartOfText(element, sizeOf) ? widen(parent, limit, sizeOf) : element;
}

/** Whether taking this element alone would cut a text: it is a paragraph or a table's row, or stands among them. */
function isPartOfText(element: Element, sizeOf: Sizes): boolean {
  const isText = (other: Element) => TEXT_TAGS.has(other.localName) && !other.querySelector('h1');
  if (isText(element)) return true;
  const siblings = [...(element.parentElement?.children ?? [])].filter((other) => other !== element);
  return siblings.some((other) => (isText(other) || isTwin(other, element)) && sizeOf(other).prose > 0);
}

/** Sections of one text and posts of one thread look alike, however much their lengths differ. */
const isTwin = (one: Element, other: Element): boolean =>
  one.localName === other.localName &&
  one.className === other.className &&
  (one.className !== '' || one.localName === 'section');

/** Whether some of the prose is boxed apart from the rest. If none is, there is nothing to choose between. */
const hasRivals = (content: Element, sizeOf: Sizes): boolean =>
  [...content.children].some((child) => !TEXT_TAGS.has(child.localName) && sizeOf(child).prose > 0);
