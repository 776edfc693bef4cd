import { getDomainWithoutSuffix } from 'tldts';
import { findNames } from '../text/names.ts';
import { splitSentences } from '../text/sentences.ts';
import { analyzerFor } from '../text/terms.ts';
import { foldedWords } from '../text/words.ts';
import { paidSitemap } from './calls.ts';
import type { Desk } from './engine.ts';
import type { PageLead, Question, ResearchState } from './state.ts';

const LEGAL_FORM = /^(inc|ltd|llc|gmbh|corp|co|plc|ag|sa)$/;
const SITES_PER_CYCLE = 6;
/** Words of a question, and the words that sites use for the page that answers it. */
export const PAGE_NAMES: [RegExp, string][] = [
  [/\b(cost|costs|price|prices|pricing|fees?|cheap|cheaper|cheapest|how much)\b/i, 'pricing plans'],
  [/\b(founded|founders?|headquarters|based|ceo|employees|history|owns)\b/i, 'about company team'],
  [/\b(secure|security|compliance|soc|gdpr|hipaa)\b/i, 'security trust compliance'],
  [/\b(latest|released?|versions?)\b/i, 'changelog releases'],
];

const compact = (name: string): string =>
  foldedWords(name)
    .filter((word) => !LEGAL_FORM.test(word) && !/^\d+$/.test(word))
    .join('');

function namesIn(state: ResearchState): string[] {
  const { prompt } = state.brief;
  const names = splitSentences(prompt).flatMap(({ start, end }) => findNames(prompt.slice(start, end), state.language));
  return [...names.map((name) => name.text), ...state.questions.flatMap((question) => question.subject ?? [])];
}

export function belongsTo(name: string, url: string, siteName = ''): boolean {
  const key = compact(name);
  const domain = compact(getDomainWithoutSuffix(url, { allowPrivateDomains: true }) ?? '');
  const host = compact(URL.parse(url)?.hostname.replace(/^www\./, '') ?? '');
  // A taken name is often registered with a word around it, as in getacme.com and acmehq.com.
  const bare = domain.replace(/^(get|try|use)|(hq|app|db|lang|scm|js)$/g, '');
  return key.length >= 3 && [domain, bare, host, compact(siteName)].includes(key);
}

/** Whether a page is on the site of something that the prompt names, going by its domain and its own name for itself. */
export const isOwnSite = (state: ResearchState, url: string, siteName?: string): boolean =>
  namesIn(state).some((name) => belongsTo(name, url, siteName));

interface SitePage {
  url: string;
  text: string;
}

function bestPages(pages: SitePage[], question: Question, { state, depth }: Desk): PageLead[] {
  const analyzer = analyzerFor(state.language);
  const synonyms = PAGE_NAMES.flatMap(([asked, words]) => (asked.test(question.text) ? words : []));
  const named = new Set(namesIn(state).flatMap((name) => analyzer.stems(name)));
  const wanted = new Set(analyzer.stems([question.text, ...synonyms].join(' ')).filter((stem) => !named.has(stem)));
  const fit = ({ url, text }: SitePage) => {
    const stems = new Set(analyzer.stems(`${URL.parse(url)?.pathname} ${text}`));
    return [...stems].filter((stem) => wanted.has(stem)).length / Math.sqrt(stems.size + 1);
  };
  const ranked = pages.map((page) => ({ url: page.url, fit: fit(page) })).filter((page) => page.fit > 0);
  const urls = new Set(ranked.sort((a, b) => b.fit - a.fit).map((page) => page.url));
  return [...urls].slice(0, depth.passagesPerPage).map((url) => ({ kind: 'page', url, questionId: question.id }));
}

/** Pages worth reading on the named things' own sites, from their links and sitemaps. Each site is explored once. */
export async function ownSiteLeads(state: ResearchState, desk: Desk): Promise<PageLead[]> {
  const sites = new Map<string, string>();
  for (const { party, url, snapshotId } of state.sources) {
    const origin = party === 'first' ? new URL(url).origin : undefined;
    if (origin && !state.mappedSites.includes(origin) && sites.size < SITES_PER_CYCLE) sites.set(origin, snapshotId);
  }
  state.mappedSites.push(...sites.keys());

  const explored = [...sites].map(async ([origin, snapshotId]) => {
    const { url, document } = await desk.ports.snapshots.load(snapshotId);
    const mapped = (await paidSitemap(desk.ports, origin)) ?? [];
    const pages = [...document.links, ...mapped.map((address) => ({ url: address, text: '' }))].filter(
      (page) => URL.parse(page.url)?.origin === origin,
    );
    return state.questions
      .filter(({ subject }) => !subject || belongsTo(subject, url, document.siteName))
      .flatMap((question) => bestPages(pages, question, desk));
  });
  const linked = state.passages
    .filter((passage) => !state.givenSourceIds.includes(passage.sourceId))
    .flatMap(({ links, questionId }) => links.map(({ url }): PageLead => ({ kind: 'page', url, questionId })))
    .filter(({ url }) => !state.mappedSites.includes(new URL(url).origin) && isOwnSite(state, url));
  return [...(await Promise.all(explored)).flat(), ...linked.slice(0, SITES_PER_CYCLE)];
}
