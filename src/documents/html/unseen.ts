import { prune, tags } from './dom.ts';

const UNSEEN_TAGS = tags(
  'script style title template iframe object svg canvas video audio select textarea input datalist rt rp ' +
    'annotation annotation-xml',
);
const UNSEEN_STYLE =
  /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden|(?:left|text-indent)\s*:\s*-\d{4}|font-size\s*:\s*0[a-z]*\s*(?:;|$))/i;
const UNSEEN_CLASS = /(?:^|\s)(?:sr-only|visually-?hidden|screen-?reader[\w-]*|headerlink|mw-editsection)(?:\s|$)/i;
const HIDING_CLASS = /(?:^|\s)(?:hidden|hide|d-none|is-hidden)(?:\s|$)/;
/** Style frameworks hide an element on phones and show it again from some width up. */
const SHOWING_CLASS = /\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)/;
const REFERENCE_MARK = /^(?:\[(?:(?:note |nb )?\d{1,3}(?:[,–-] ?\d{1,3})*|[a-z]|[a-z ]+ needed|edit)\][, ]*)+$/;

/** Removes what a reader would not see, and the marks that are no part of the sentence that they stand in. */
export function removeUnseen(root: Element): void {
  prune(root, (element) => isHidden(element) || isMark(element));
}

function isHidden(element: Element): boolean {
  const tag = element.localName;
  if (UNSEEN_TAGS.has(tag)) return true;
  // Some pages hide everything until a script has run, and some hold their text for readers without scripts.
  if (tag === 'html' || tag === 'body') return false;
  if (tag === 'noscript') return !holdsPage(element);
  if (!element.hasAttributes()) return false;
  const classes = element.getAttribute('class') ?? '';
  const hidden =
    element.hasAttribute('hidden') ||
    UNSEEN_STYLE.test(element.getAttribute('style') ?? '') ||
    UNSEEN_CLASS.test(classes) ||
    (HIDING_CLASS.test(classes) && !SHOWING_CLASS.test(classes)) ||
    // Within a sentence, this marks what is shown but not spoken.
    (element.getAttribute('aria-hidden') === 'true' && (tag !== 'span' || /icon|katex/.test(classes)));
  return hidden && !isFolded(element) && !isStreamed(element) && !holdsPage(element);
}

/** A tab or an answer that opens on a click is there to be read. */
const isFolded = (element: Element): boolean =>
  element.matches('[hidden="until-found"], [role="tabpanel"], [role="region"][aria-labelledby]') ||
  /accordion|faq/i.test(element.getAttribute('class') ?? '');

const holdsPage = (element: Element): boolean =>
  element.querySelector('main, h1, [itemprop="articleBody"]') !== null && element.querySelector('p') !== null;

/** React streams the parts of a page in hidden elements, which a script then moves into place. */
const isStreamed = (element: Element): boolean => /^S:[\da-f]+$/.test(element.getAttribute('id') ?? '');

function isMark(element: Element): boolean {
  const tag = element.localName;
  if (tag !== 'sup' && tag !== 'a') return false;
  const text = (element.textContent ?? '').trim();
  const link = tag === 'a' ? element : element.querySelector('a');
  const staysOnPage = link?.getAttribute('href')?.startsWith('#') ?? false;
  if (tag === 'sup') return REFERENCE_MARK.test(text) || (staysOnPage && /^[\d\s,*†‡–-]+$/.test(text));
  const isRaised = element.firstElementChild?.localName === 'sup' && /^\d+$/.test(text);
  return staysOnPage && (isRaised || REFERENCE_MARK.test(text) || /^[#¶§↩]\uFE0E?$/.test(text));
}
