import { html } from 'hono/html';
import type { Evidence, Source } from '../../research/results.ts';
import { around, excerpt, type StoredText } from './excerpt.ts';
import type { Aside, Exhibit, Ruling } from './exhibits.ts';
import { isWebAddress, type Markup, titleOf, webLink } from './markup.ts';
import { reprintNote, type SourceIndex, sourceFacts } from './sources.ts';

const WORDS_TO_FIND = 5;

export interface Setting {
  sources: SourceIndex;
  /** Stored copies, by source id. A quote from any other source is shown alone. */
  copies: Map<string, StoredText>;
  /** Where the whole stored copy is, on pages that can lead there. */
  storedCopyAt?: (evidence: Evidence) => string;
}

/** An address that makes browsers scroll to the quote, if the page still has it. */
function liveAddress({ url, quote }: Evidence): string {
  const words = (quote.trim().split(/\n| \| /)[0] ?? '').split(/\s+/);
  const ends =
    words.length > 2 * WORDS_TO_FIND ? [words.slice(0, WORDS_TO_FIND), words.slice(-WORDS_TO_FIND)] : [words];
  // Half of a character cannot be encoded.
  const encode = (part: string[]) => encodeURIComponent(part.join(' ').replace(/\p{Cs}/gu, '')).replaceAll('-', '%2D');
  return `${url}${url.includes('#') ? '' : '#'}:~:text=${ends.map(encode).join(',')}`;
}

function quoted(evidence: Evidence, copy: StoredText | undefined): Markup {
  const { quote, start, end } = evidence;
  if (copy?.text.slice(start, end) === quote)
    return html`<blockquote class="stored">${excerpt(copy, around(copy, evidence), [evidence])}</blockquote>`;
  const alone = html`<blockquote class="stored"><p dir="auto"><mark>${quote}</mark></p></blockquote>`;
  return copy ? html`${alone}<p class="muted">The stored copy was deleted. The quote is kept.</p>` : alone;
}

const heading = (source: Source, evidence: Evidence): Markup =>
  html`<p class="source-title" dir="auto">${titleOf(source)}</p>${sourceFacts(source, evidence.location)}`;

function quotation(evidence: Evidence, copy: StoredText | undefined, { sources, storedCopyAt }: Setting): Markup {
  const source = sources.get(evidence.sourceId);
  const stored = storedCopyAt && html`<a href="${storedCopyAt(evidence)}">Whole stored copy</a>`;
  const live = isWebAddress(evidence.url) && webLink(liveAddress(evidence), 'Live page');
  const links = (stored || live) && html`<p class="onward">${stored} ${live}</p>`;
  return html`<div class="quotation">${source && heading(source, evidence)}${quoted(evidence, copy)}${source && reprintNote(source, sources)}${links}</div>`;
}

const ruling = ({ tone, label, reason }: Ruling): Markup =>
  html`<p class="ruling"><span class="badge ${tone}">${label}</span> <span>${reason}</span></p>`;

const aside = ({ heading, opposes, evidence }: Aside, setting: Setting): Markup =>
  html`<div class="${opposes ? 'aside opposing' : 'aside'}"><h3>${heading}</h3>${evidence.map((it) => quotation(it, undefined, setting))}</div>`;

/** It shows when it is open, or when the address ends in its id. Closing it leads back to its mark or cell. */
export function panel(exhibit: Exhibit, setting: Setting, isOpen = false): Markup {
  const { id, heading, subject, verdicts, evidence, asides } = exhibit;
  return html`<section class="exhibit${isOpen && ' open'}" id="on-${id}" tabindex="-1" aria-label="Evidence: ${heading}">
<header><h2 dir="auto">${heading}</h2><a class="close" href="${isOpen && '?'}#${id}" aria-label="Close">×</a></header>
${subject && html`<p class="subject" dir="auto">${subject}</p>`}${verdicts.map(ruling)}
${evidence.map((it) => quotation(it, setting.copies.get(it.sourceId), setting))}${asides.map((it) => aside(it, setting))}
</section>`;
}
