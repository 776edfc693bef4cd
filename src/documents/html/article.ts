import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import { isElement } from './dom.ts';
import { measure } from './measure.ts';

const PLACE = 'data-place';

/**
 * The element around an article's body. Readability is good at telling that from teasers and notices, but also
 * drops headings, lists and tables within it. So it works on a copy, and only says where the body is.
 */
export function locateArticle(content: Element): Element | undefined {
  const originals = [...content.querySelectorAll('p, div, li, td, blockquote, pre')];
  for (const [place, element] of originals.entries()) element.setAttribute(PLACE, String(place));
  const copy = parseHTML(`<html><body>${content.innerHTML}</body></html>`).document;
  for (const element of originals) element.removeAttribute(PLACE);

  const found = new Readability(copy, { serializer: (node) => node, disableJSONLD: true }).parse()?.content;
  if (!found || !isElement(found)) return undefined;
  const sizeOf = measure(found);
  const kept = [...found.querySelectorAll(`[${PLACE}]`)]
    .filter((element) => sizeOf(element).prose > 0)
    .flatMap((element) => originals[Number(element.getAttribute(PLACE))] ?? []);
  let around: Element | null | undefined = kept[0];
  for (const element of kept) {
    while (around && !around.contains(element)) around = around.parentElement;
  }
  return around ?? undefined;
}
