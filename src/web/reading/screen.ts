import type { ParsedDocument } from '../../documents/document.ts';
import { BOT_WALL, CHALLENGE_CODE, NOTICES, type Notice, PAYWALL, SCRIPT_SHELL, SMALL_TALK } from './notices.ts';

/** A page with more text than this has something to say, whatever else is on it. */
const MAX_NOTICE_CHARS = 1500;
/** Shorter pieces with no full stop or figure are mostly menus, and count for little. */
const MAX_LABEL_CHARS = 24;
const LABEL_WEIGHT = 0.2;

const SENTENCE_END = /\n|(?<=[.!?…])\s+|(?<=[。！？])| [|–—·-] /;
const COURTESY = /^((oops|whoops|sorry|we're sorry|please|but|error)\b[\s,:!]*)+(?=\D)/;

/**
 * Finds the notice that a site sent, with status 200, in place of a page. Being short is no sign of one, and neither
 * is a title such as "Forbidden": notices and their small talk must outweigh everything else on the page.
 */
export function findNotice(page: Pick<ParsedDocument, 'title' | 'text'>, html: Buffer): Notice | undefined {
  if (page.text.length > MAX_NOTICE_CHARS) return undefined;
  const source = html.toString('latin1');
  if (CHALLENGE_CODE.test(source) && !CHALLENGE_CODE.test(page.text) && page.text.length < MAX_NOTICE_CHARS / 3)
    return BOT_WALL;

  const found = new Set(sentencesOf(page.title).map(noticeIn));
  let noticeChars = 0;
  let contentChars = 0;
  for (const sentence of sentencesOf(page.text)) {
    const notice = noticeIn(sentence);
    // The teaser above a paywall is not the article.
    if (notice === PAYWALL) return PAYWALL;
    found.add(notice);
    if (notice || SMALL_TALK.test(sentence)) noticeChars += sentence.length;
    else contentChars += sentence.length * (isLabel(sentence) ? LABEL_WEIGHT : 1);
  }
  if (contentChars > noticeChars) return undefined;

  const isShell = page.text.trim() === '' && /<script\b/i.test(source);
  return NOTICES.find((notice) => found.has(notice)) ?? (isShell ? SCRIPT_SHELL : undefined);
}

const sentencesOf = (text: string): string[] => text.toLowerCase().replaceAll('’', "'").split(SENTENCE_END);

function noticeIn(sentence: string): Notice | undefined {
  const bare = sentence
    .trim()
    .replace(COURTESY, '')
    .replace(/[\s.!?…。！？]+$/, '');
  return NOTICES.find((notice) => notice.sentences.some((pattern) => pattern.test(bare)));
}

const isLabel = (sentence: string): boolean => sentence.length <= MAX_LABEL_CHARS && !/[.。\d]/.test(sentence);
