import { html } from 'hono/html';
import type { Source } from '../../research/results.ts';

/** Made by the `html` tag, which escapes every string that is put into it. */
export type Markup = ReturnType<typeof html>;

export const isWebAddress = (url: string): boolean => /^https?:\/\//i.test(url);

/** A page's site, or the name of a user's file. */
export const placeOf = (url: string): string =>
  isWebAddress(url) ? (URL.parse(url)?.host.replace(/^www\./, '') ?? url) : url.replace(/^file:/, '');

export const titleOf = ({ party, title, url }: Source): string => (party === 'user' || !title ? placeOf(url) : title);

export const webLink = (url: string, text: string): Markup =>
  isWebAddress(url) ? html`<a href="${url}" rel="noreferrer">${text}</a>` : html`${text}`;

const dateFormat = (parts: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat('en-GB', { ...parts, year: 'numeric', timeZone: 'UTC' });
const MONTH = dateFormat({ month: 'short' });
const DAY = dateFormat({ day: 'numeric', month: 'short' });

/** Takes ISO 8601, and is no more precise than it. */
export function day(iso: string): Markup {
  const date = new Date(iso);
  const isKnown = iso.length > 'YYYY'.length && !Number.isNaN(date.getTime());
  const text = isKnown ? (iso.length === 'YYYY-MM'.length ? MONTH : DAY).format(date) : iso;
  return html`<time datetime="${iso}">${text}</time>`;
}

export const count = (number: number, one: string, many = `${one}s`): string =>
  `${number.toLocaleString('en')} ${number === 1 ? one : many}`;
