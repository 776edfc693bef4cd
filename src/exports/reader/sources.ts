import { html } from 'hono/html';
import type { Source } from '../../research/results.ts';
import { day, type Markup, placeOf, webLink } from './markup.ts';

export interface SourceIndex {
  get(id: string): Source | undefined;
  /** The other pages that carry the same text. */
  reprintsOf(source: Source): Source[];
}

const originOf = ({ id, reprintOf }: Source): string => reprintOf ?? id;

export function indexSources(sources: Source[]): SourceIndex {
  const byId = new Map(sources.map((source) => [source.id, source]));
  const families = new Map<string, Source[]>();
  // A private file is not named for being like a page.
  for (const source of sources.filter(({ party }) => party !== 'user'))
    families.set(originOf(source), [...(families.get(originOf(source)) ?? []), source]);
  return {
    get: (id) => byId.get(id),
    reprintsOf: (source) => families.get(originOf(source))?.filter((other) => other !== source) ?? [],
  };
}

export function sourceFacts({ party, url, publishedAt, fetchedAt }: Source, location?: string): Markup {
  const origin =
    party === 'user' ? ['Private file'] : [placeOf(url), party === 'first' && 'Own site', !publishedAt && 'Undated'];
  const facts = [...origin, location, publishedAt && html`Published ${day(publishedAt)}`, html`Read ${day(fetchedAt)}`];
  return html`<p class="facts">${facts.filter(Boolean).map((fact) => html`<span>${fact}</span> `)}</p>`;
}

export function reprintNote(source: Source, index: SourceIndex): Markup | false {
  const links = index.reprintsOf(source).map(({ url }, at) => html`${at > 0 && ', '}${webLink(url, placeOf(url))}`);
  return links.length > 0 && html`<p class="reprints">The same text is at ${links}, and is counted once.</p>`;
}
