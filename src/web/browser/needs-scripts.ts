/** With less text than this, a page is little more than its menus. */
const THIN_CHARS = 500;

// Every repeat is bounded, as these run on whole pages from anywhere.
const SCRIPT = /<script\b(?![^<>]{0,200}json)/i;
const EMPTY_APPLICATION =
  /<(div|main)\b[^<>]{0,200}\bid=["']?(root|app|__next|__nuxt)["' >][^<]{0,200}<\/\1>|<app-root\b/i;
const BLANK_ELEMENT = /<(div|span|p|td|dd|b|strong|section|ul|table|tbody)\b([^<>]{0,300})>[\s$€£¥.…–—-]{0,80}<\/\1>/gi;
const NAMES_A_PRICE = /price|pricing/i;
const LOADING =
  /<(div|span|p|td|dd|li|section|main)\b[^<>]{0,300}>\s{0,80}(loading|fetching)[a-z ]{0,30}(\.{3}|…|&hellip;)/i;
const PRICE = /[$€£¥₹] ?\d|\d ?(€|USD|EUR|GBP)|(USD|EUR|GBP) ?\d/;

/** Whether a page's content, or its prices, would only appear once its scripts ran. `text` is what it has without. */
export function needsScripts(html: string, text: string): boolean {
  if (!SCRIPT.test(html)) return false;
  const isThin = text.trim().length < THIN_CHARS;
  if (text.trim() === '' || (isThin && (EMPTY_APPLICATION.test(html) || LOADING.test(html)))) return true;
  if (PRICE.test(text)) return false;
  for (const [, , attributes = ''] of html.matchAll(BLANK_ELEMENT)) if (NAMES_A_PRICE.test(attributes)) return true;
  return LOADING.test(html) && NAMES_A_PRICE.test(text);
}
