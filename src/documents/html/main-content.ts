import { locateArticle } from './article.ts';
import { tags } from './dom.ts';
import { removeFurniture } from './furniture.ts';
import { measure, type Sizes } from './measure.ts';
import { type PageKind, pageKindOf } from './metadata.ts';
import { removeUnmarkedClutter } from './unmarked-clutter.ts';
import { removeUnseen } from './unseen.ts';

const TEXT_TAGS = tags('p pre ul ol dl blockquote table');

/** The element that holds the page's own content, with the clutter taken out of it. It changes the tree. */
export function findMainContent(root: Element): Element {
  const kind = pageKindOf(root);
  removeUnseen(root);
  removeFurniture(root, kind);
  const sizeOf = measure(root);
  let content = narrow(root, sizeOf, kind);
  if (kind === 'article' && hasRivals(content, sizeOf)) {
    const article = locateArticle(content);
    if (article && sizeOf(article).prose > sizeOf(content).prose * 0.2) content = widen(article, content, sizeOf);
  }
  removeUnmarkedClutter(content);
  return content;
}

/** Steps inward for as long as one child holds nearly all the text that is not links. */
function narrow(root: Element, sizeOf: Sizes, kind: PageKind): Element {
  const title = root.querySelector('h1');
  const weightOf = (element: Element) => {
    const { all, linked, prose } = sizeOf(element);
    return prose + (all - linked - prose) * 0.2 + linked * 0.02;
  };
  let content = root;
  for (;;) {
    const needed = Math.max(weightOf(content) * 0.8, weightOf(root) * 0.6);
    const heaviest = [...content.children].find((child) => weightOf(child) > needed);
    if (!heaviest || isPartOfText(heaviest, sizeOf)) return content;
    // Prices and features weigh little beside prose, so what stands under the same title stays with it.
    const leavesTitle = title && content.contains(title) && !heaviest.contains(title);
    if (kind !== 'article' && (leavesTitle || content.localName === 'main')) return content;
    content = heaviest;
  }
}

/** Long articles come in parts with advertisements between them, and Readability may find only one. */
function widen(article: Element, limit: Element, sizeOf: Sizes): Element {
  let whole = article;
  for (let part = article; part !== limit && part.parentElement; part = part.parentElement) {
    const hasSequel = siblingsOf(part).some((other) => isTwin(other, part) && sizeOf(other).prose > 500);
    if (hasSequel || (part === whole && isPartOfText(part, sizeOf))) whole = part.parentElement;
  }
  return whole;
}

const siblingsOf = (element: Element): Element[] =>
  [...(element.parentElement?.children ?? [])].filter((other) => other !== element);

/** Whether taking this element alone would cut a text: it is a paragraph or a table's row, or stands among them. */
function isPartOfText(element: Element, sizeOf: Sizes): boolean {
  const isText = (other: Element) => TEXT_TAGS.has(other.localName) && !other.querySelector('h1');
  if (isText(element)) return true;
  return siblingsOf(element).some((other) => (isText(other) || isTwin(other, element)) && sizeOf(other).prose > 0);
}

/** Sections of one text and posts of one thread look alike, however much their lengths differ. */
const isTwin = (one: Element, other: Element): boolean =>
  one.localName === other.localName &&
  one.className === other.className &&
  (one.className !== '' || one.localName === 'section' || (/\d$/.test(one.id) && /\d$/.test(other.id)));

/** Whether some of the prose is boxed apart from the rest. If none is, there is nothing to choose between. */
const hasRivals = (content: Element, sizeOf: Sizes): boolean =>
  [...content.children].some((child) => !TEXT_TAGS.has(child.localName) && sizeOf(child).prose > 0);
