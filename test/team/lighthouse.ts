import { expect } from 'vitest';
import { gate } from '../sessions/fixtures.ts';
import { startFakeWeb } from '../support/sites.ts';

export const prompt = 'When was the Karsova lighthouse built, and who designed it?';
export const pages = [
  { title: 'Karsova lighthouse', text: 'The Karsova lighthouse was built in 1874 on a granite reef north of the bay.' },
  { title: 'Karsova keepers', text: 'Three keepers lived at the Karsova lighthouse until it was automated in 1961.' },
  { title: 'Karsova lighthouse design', text: 'The Karsova lighthouse was designed by Ilma Torvane.' },
];
export const SLOW_PATH = '/karsova-lighthouse-design';

export async function startLighthouseWeb() {
  const web = await startFakeWeb(pages);
  return {
    ...web,
    timesAsked: (path) => web.requests.filter((asked) => asked === path).length,
    /** Holds back the last page until `release`. It trickles meanwhile, so that the reader does not give up. */
    hold() {
      const [asked, released, dropped] = [gate(), gate(), gate()];
      web.setFault(async (_request, response, url) => {
        if (url.pathname !== SLOW_PATH) return false;
        response.writeHead(200, { 'content-type': 'text/html' }).once('close', dropped.open);
        const trickle = setInterval(() => response.write(' '.repeat(16_384)), 500);
        asked.open();
        await released.opened;
        clearInterval(trickle);
        return response.end(`<title>${pages[2].title}</title><article><p>${pages[2].text}</p></article>`);
      });
      function release() {
        web.setFault(undefined);
        released.open();
      }
      return { asked: asked.opened, dropped: dropped.opened, release };
    },
  };
}

export async function expectFullReport({ finish, call }, session_id) {
  const state = await finish(session_id);
  expect(state).toMatchObject({ status: 'completed', successful_completion: true, alerts: [] });
  const { content_markdown } = await call('get_output', { session_id });
  expect(content_markdown).toContain('built in 1874');
  expect(content_markdown).toContain('Ilma Torvane');
  return state;
}
