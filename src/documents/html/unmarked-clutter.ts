import { BLOCK_TAGS, isHeading, prune } from './dom.ts';
import { measure, type Size } from './measure.ts';
import { isDataTable } from './tables.ts';

const LEGAL_LINE =
  /(?:^|[.,|]\s*)all rights reserved|^(?:copyright\s*)?(?:©|\(c\)\s*\d{4})|^copyright \d{4}|^(?:we|this (?:web)?site) uses? cookies/i;
const POINTS_ELSEWHERE = /\b(?:related|also|more|popular|recent|latest|next|links|share|contents|on this page)\b/i;

/** Removes what reads as clutter without being marked as such: groups of links, and legal lines. */
export function removeUnmarkedClutter(content: Element): void {
  const sizeOf = measure(content);
  const whole = sizeOf(content);
  // On an index, the links are the content.
  const isIndex = whole.prose === 0 || (whole.linked > 1000 && whole.linked > whole.prose * 3);
  if (isKeptWhole(content)) return;
  prune(content, (element) => {
    if (!BLOCK_TAGS.has(element.localName) && (element.localName !== 'small' || element.closest('p'))) return false;
    if (isKeptWhole(element)) return 'keep';
    const size = sizeOf(element);
    if (size.all < 250 && size.all < whole.all && isLegalLine(element)) return true;
    if (isIndex || !isGroupOfLinks(element, size)) return false;
    const label = labelOf(element);
    if (label && introducesContent(label, element)) return false;
    const next = element.nextElementSibling;
    if (label && sizeOf(label).all < 40 && (!isHeading(label) || !next || isHeading(next))) label.remove();
    return true;
  });
}

const isKeptWhole = (element: Element): boolean =>
  element.localName === 'pre' || (element.localName === 'table' && isDataTable(element));

const isLegalLine = (element: Element): boolean =>
  !element.querySelector('p, h1, div, td') &&
  !element.closest('li, blockquote') &&
  LEGAL_LINE.test((element.textContent ?? '').trim());

function isGroupOfLinks(element: Element, { all, linked, prose }: Size): boolean {
  if (prose > 0 || linked <= all * 0.7 || isHeading(element)) return false;
  if (element.matches('li, dt, dd, tr, th, tbody, thead') || element.querySelector('h1, pre, th')) return false;
  const links = element.querySelectorAll('a').length;
  if (element.localName === 'p') return links > 2 && !/[.。]\s*$/.test(element.textContent ?? '');
  if (element.localName === 'td') return links > 2;
  // Cards that link to a page and say what it is about are how guides and overviews are written.
  return !element.querySelector('a p') && !element.closest('li');
}

function labelOf(group: Element): Element | undefined {
  const before = group.previousElementSibling;
  if (!before || before.localName === 'h1') return undefined;
  return isHeading(before) || before.textContent?.trim().endsWith(':') ? before : undefined;
}

/** A list of films or of supported drivers may be all links, too. It is announced, and the text goes on after it. */
const introducesContent = (label: Element, group: Element): boolean =>
  !POINTS_ELSEWHERE.test(label.textContent ?? '') && (!isHeading(label) || group.nextElementSibling !== null);
