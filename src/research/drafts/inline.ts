import type { Token } from 'markdown-it';
import { seam } from '../../documents/blocks.ts';
import type { Span } from '../../text/words.ts';
import { labelsOf } from './tokens.ts';

/** A link or a mark, with the words that it covers. A mark covers none. */
export type Anchor = Span & ({ url: string } | { label: string });

/** One block's words without their markup. */
export interface Inline {
  text: string;
  anchors: Anchor[];
  code: Span[];
  /** Where each line of the draft begins in the text. */
  lines: { start: number; line: number }[];
}

/** Anything else in angle brackets, such as List<String>, is the writer's text. */
const TAG = /^<(?:!--|\/?(?:a|abbr|b|br|cite|code|del|em|i|img|ins|kbd|mark|q|s|small|span|strong|sub|sup|u)[\s/>])/i;
const SAYS_NOTHING = /^\W*(?:\d{1,3}|sources?|link|ref|https?:\/\/\S+)?\W*$/i;

export const isWebAddress = (url: string): boolean => /^https?:\/\//i.test(url);

export function readInline(tokens: Token[], firstLine: number): Inline {
  const inline: Inline = { text: '', anchors: [], code: [], lines: [{ start: 0, line: firstLine }] };
  let link: { url: string; start: number } | undefined;

  function closeLink(): void {
    if (link && isWebAddress(link.url)) {
      const words = inline.text.slice(link.start);
      if (SAYS_NOTHING.test(words) && !/[^\p{ASCII}\P{L}]|[$€£%]/u.test(words))
        inline.text = inline.text.slice(0, link.start);
      inline.anchors.push({ ...link, end: inline.text.length });
    }
    link = undefined;
  }

  function readTag(tag: string): void {
    const url = /^<a\s(?:[^>]*\s)?href=["']?([^"'\s>]+)/i.exec(tag)?.[1]?.replaceAll('&amp;', '&');
    if (url) link = { url, start: inline.text.length };
    else if (/^<\/a\s*>/i.test(tag)) closeLink();
    else if (/^<br\W/i.test(tag)) inline.text += ' ';
    else if (!TAG.test(tag)) inline.text += tag.replaceAll('\n', ' ');
  }

  for (const [index, token] of tokens.entries()) {
    const { type, content } = token;
    const start = inline.text.length;
    if (type === 'link_open') link = { url: String(token.attrGet('href')), start };
    else if (type === 'link_close') closeLink();
    else if (type === 'html_inline') readTag(content);
    else if (type === 'text' || type === 'code_inline' || (type === 'mark' && link && isWebAddress(link.url))) {
      inline.text += content;
      if (type === 'code_inline') inline.code.push({ start, end: inline.text.length });
    } else if (type === 'mark')
      inline.anchors.push(...labelsOf(content).map((label) => ({ label, start, end: start })));
    else if (type === 'line') {
      inline.text += seam(tokens[index - 1]?.content ?? '', tokens[index + 1]?.content ?? '');
      inline.lines.push({ start: inline.text.length, line: firstLine + (token.map?.[0] ?? 0) });
    }
  }
  return inline;
}
