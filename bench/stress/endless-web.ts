import { setTimeout as sleep } from 'node:timers/promises';
import { type Handler, htmlPage, sendHtml, sendJson, serve } from '../../test/support/sites.ts';
import { type Random, seeded } from '../random.ts';

const SITES = 10;
const PARAGRAPHS = 12;
const SYLLABLES = [...'bdfgklmnprstvz'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
const PARTS = ['lamp', 'tower', 'lens', 'stair', 'foghorn', 'jetty', 'cistern', 'gallery', 'boathouse', 'roof'];
const DEEDS = ['built', 'repaired', 'painted', 'surveyed', 'replaced', 'enlarged', 'inspected', 'designed'];

/** Each session has a subject of its own, by which the mocks tell whose request they are answering. */
export const subjectOf = (session: number): string =>
  `Karsova${[...String(session).padStart(5, '0')].map((digit) => 'bdfgklmnpr'[Number(digit)]).join('')}a`;
export const subjectIn = (text: string): string | undefined => text.match(/karsova[a-z]{5}a/i)?.[0].replace(/^k/, 'K');
export const promptFor = (subject: string): string => `Write a history of the ${subject} lighthouse.`;

const word = ({ pick }: Random) => pick(SYLLABLES) + pick(SYLLABLES) + pick(SYLLABLES);
const name = (random: Random) => word(random).replace(/^./, (first) => first.toUpperCase());

function pageAt(subject: string, id: string, links: string[]): string {
  const random = seeded(subject + id);
  const filler = () => `${name(random)} ${Array.from({ length: 30 }, () => word(random)).join(' ')}.`;
  const fact = () =>
    `In the history of the ${subject} lighthouse, the ${word(random)} ${random.pick(PARTS)} was ${random.pick(DEEDS)} by ${name(random)} ${name(random)} in ${1800 + random.below(200)}.`;
  const text = Array.from({ length: PARAGRAPHS }, (_, at) => (at % 6 === 0 ? fact() : filler())).join('\n');
  const anchors = links.map((link) => `<p><a href="${link}">More history of the ${subject} lighthouse</a></p>`);
  return htmlPage({ title: `${subject} lighthouse ${id}`, text }).replace('</article>', `${anchors.join('')}$&`);
}

/** Sites on loopback, and a search in SearXNG's format, that have new pages for every query and link. */
export async function startEndlessWeb({ latencyMs = 200, results = 10 } = {}) {
  const asked: { kind: 'search' | 'page'; subject: string | undefined }[] = [];

  function addresses(subject: string | undefined, seed: string, count: number): string[] {
    const random = seeded(seed);
    return Array.from({ length: count }, () => `${random.pick(sites).url}/${subject}/${word(random)}-${word(random)}`);
  }

  const answer: Handler = async (_request, response, url) => {
    const subject = subjectIn(url.href);
    const isSearch = url.pathname === '/search';
    if (isSearch || subject) asked.push({ kind: isSearch ? 'search' : 'page', subject });
    await sleep(latencyMs);
    if (isSearch) {
      const [title, content] = [`${subject} lighthouse`, `The history of the ${subject} lighthouse.`];
      const found = subject ? addresses(subject, url.search, results) : [];
      return sendJson(response, { results: found.map((url) => ({ url, title, content })) });
    }
    if (!subject) return response.writeHead(404).end();
    sendHtml(response, pageAt(subject, url.pathname.split('/')[2] ?? '', addresses(subject, url.pathname, 2)));
  };
  const search = await serve(answer);
  const sites = await Promise.all(Array.from({ length: SITES }, () => serve(answer)));

  return {
    asked,
    env: { SEARXNG_URL: search.url, WEBHOUND_SEARCH: 'searxng', WEBHOUND_ALLOW_HOSTS: '127.0.0.1' },
    close: () => Promise.all([search, ...sites].map((site) => site.close())),
  };
}
