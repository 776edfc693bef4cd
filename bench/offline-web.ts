// A generated web on loopback: articles about invented companies on many sites, and a search in SearXNG's format.

import { setTimeout as sleep } from 'node:timers/promises';
import { inventCompanies } from '../test/support/companies.ts';
import { type Handler, htmlPage, sendHtml, sendJson, serve } from '../test/support/sites.ts';
import { type Random, seeded } from './random.ts';

export const LATENCY_MS = 200;

const MARKETS = ['warehouse robots', 'tidal turbines', 'grain dryers', 'cargo bicycles', 'heat pumps', 'soil sensors'];
const COMPANIES_PER_MARKET = 20;
const SITES_PER_MARKET = 40;
const PAGES_PER_SITE = 3;
const PARAGRAPHS = 12;
const RESULTS = 10;
/** GPT Researcher takes a longer snippet for the whole page, and does not read it. */
const SNIPPET = 100;

const WHO = 'Buyers,Dealers,Engineers,Insurers,Lenders,Regulators,Installers,Analysts,Owners,Suppliers'.split(',');
const DO = 'question,welcome,underrate,track,expect,dispute,study,plan for,worry about,write about'.split(',');
const HOW = 'rising,uneven,seasonal,hidden,falling,regional,long-term,early,unusual,steady'.split(',');
const WHAT = 'repair bills,delivery times,energy use,resale values,safety rules,training needs,warranties'.split(',');
const WHEN =
  'after a hard winter,when credit is tight,before signing,in the first year,at trade fairs,once orders slow'.split(
    ',',
  );

type Company = ReturnType<typeof inventCompanies>[number];

/** A request as the web saw it. Times are those of `performance.now`. */
export interface Visit {
  kind: 'search' | 'robots' | 'page';
  url: string;
  arrivedAt: number;
  answeredAt: number;
  /** The addresses that a search gave. */
  listed: string[];
}

/** Keeps a server to a web on loopback, and each of its sessions from using the ones before. */
export const offlineSettings = (searchUrl: string) => ({
  SEARXNG_URL: searchUrl,
  WEBHOUND_SEARCH: 'searxng',
  WEBHOUND_ALLOW_HOSTS: '127.0.0.1',
  WEBHOUND_PUBLIC_WEB: 'off',
  WEBHOUND_BROWSER: 'off',
  WEBHOUND_EMBEDDINGS: 'off',
  WEBHOUND_REUSE: 'off',
});

const wordsOf = (text: string) => new Set(text.toLowerCase().match(/\p{L}+/gu));

function writeArticle(market: string, company: Company, rivals: Company[], { pick }: Random) {
  const remark = () => `${pick(WHO)} ${pick(DO)} the ${pick(HOW)} ${pick(WHAT)} ${pick(WHEN)}.`;
  const { name, founded, city, employees, teamPrice } = company;
  const facts = [
    `${name} makes ${market}, and was founded in ${founded} in ${city}.`,
    `${name} employs ${employees} people.`,
    `A service plan for ${market} from ${name} costs $${teamPrice} a month.`,
    `The main competitor of ${name} is ${pick(rivals)?.name}.`,
  ];
  const paragraphs = Array.from({ length: PARAGRAPHS }, (_, at) =>
    [facts[at / 3] ?? remark(), ...Array.from({ length: 5 }, remark)].join(' '),
  );
  const page = { title: `${name} and the ${pick(HOW)} ${pick(WHAT)} of ${market}`, text: paragraphs.join('\n') };
  const menu = `<nav><ul>${WHAT.flatMap((what) => HOW.map((how) => `<li><a href="/">${how} ${what}</a></li>`)).join('')}</ul></nav>`;
  return {
    ...page,
    html: htmlPage(page).replace('<body>', `<body>${menu}`),
    words: wordsOf(`${page.title} ${page.text}`),
  };
}

function promptAbout(market: string, [first, second, third]: Company[], at: number): string | undefined {
  return [
    `When was ${first?.name} founded, and how many people does it employ?`,
    `Compare ${first?.name}, ${second?.name} and ${third?.name} on price, size and competitors.`,
    `Map the market for ${market}: who makes them, what do service plans cost, and what do buyers worry about?`,
  ][at % 3];
}

/** Every request is answered after `LATENCY_MS`. Each prompt is about a market with sites of its own. */
export async function startOfflineWeb() {
  const random = seeded('web');
  const companies = inventCompanies(MARKETS.length * COMPANIES_PER_MARKET);
  const articles = new Map<string, ReturnType<typeof writeArticle>>();
  const visits: Visit[] = [];

  /** Rare words count for more. */
  function search(query: string, page: number) {
    const scored = [...articles].map(([url, article]) => ({ url, article, score: 0 }));
    for (const word of wordsOf(query)) {
      const holders = scored.filter(({ article }) => article.words.has(word));
      for (const holder of holders) holder.score += 1 / holders.length;
    }
    return scored
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice((page - 1) * RESULTS, page * RESULTS)
      .map(({ url, article }) => ({ url, title: article.title, content: article.text.slice(0, SNIPPET) }));
  }

  const answer: Handler = async (_request, response, { href, pathname, searchParams }) => {
    const arrivedAt = performance.now();
    const latency = sleep(LATENCY_MS);
    const kind = pathname === '/search' ? 'search' : pathname === '/robots.txt' ? 'robots' : 'page';
    const results =
      kind === 'search' ? search(searchParams.get('q') ?? '', Number(searchParams.get('pageno') ?? 1)) : [];
    await latency;
    visits.push({ kind, url: href, arrivedAt, answeredAt: performance.now(), listed: results.map(({ url }) => url) });
    const article = articles.get(href);
    if (kind === 'search') sendJson(response, { results });
    else if (article) sendHtml(response, article.html);
    else response.writeHead(404).end();
  };

  const index = await serve(answer);
  const servers = [index];
  const prompts: string[] = [];
  for (const [at, market] of MARKETS.entries()) {
    const makers = companies.slice(at * COMPANIES_PER_MARKET, (at + 1) * COMPANIES_PER_MARKET);
    const sites = await Promise.all(Array.from({ length: SITES_PER_MARKET }, () => serve(answer)));
    const urls = sites.flatMap(({ url }) => Array.from({ length: PAGES_PER_SITE }, (_, page) => `${url}/${page}`));
    for (const [place, url] of urls.entries()) {
      const company = makers[place % makers.length] as Company;
      const rivals = makers.filter((maker) => maker !== company);
      articles.set(url, writeArticle(market, company, rivals, random));
    }
    servers.push(...sites);
    prompts.push(promptAbout(market, makers, at) ?? market);
  }

  return {
    url: index.url,
    prompts,
    /** The requests that were answered since the last call, in the order of their arrival. */
    takeVisits: () => visits.splice(0).sort((a, b) => a.arrivedAt - b.arrivedAt),
    env: offlineSettings(index.url),
    close: () => Promise.all(servers.map((server) => server.close())),
  };
}
