import { afterAll, expect, test } from 'vitest';
import { startProduct } from '../../support/product.ts';
import { htmlPage, sendHtml, sendJson, serve } from '../../support/sites.ts';

const PROSE = 'Every plan comes with support by email, daily backups and as many projects as a team needs.';
const PAGES = {
  '/plain': htmlPage({ title: 'Otters', text: PROSE }),
  '/app': `<div id="root"></div><script>root.innerHTML = '<p>Drawn by a script, in a café.</p>'</script>`,
  '/plans': `<main><h1>Plans</h1><p>${PROSE}</p><p>Pro costs <span class="price" id="pro"></span> a month.</p></main>
    <script>pro.innerText = '$' + 7 * 7</script>`,
  '/wall': '<title>Just a moment...</title><p>Verify you are human.</p>',
};
const site = await serve((_request, response, { pathname }) => {
  const closest = { status: '200', timestamp: '20240131120000' };
  if (pathname === '/wayback/available') return sendJson(response, { archived_snapshots: { closest } });
  const page = PAGES[pathname.startsWith('/web/') ? '/plain' : pathname];
  return page ? sendHtml(response, page) : response.writeHead(404).end();
});
const product = await startProduct(
  { WEBHOUND_ALLOW_HOSTS: '127.0.0.1', WEBHOUND_BROWSER: process.env.CHROMIUM_PATH },
  { backends: { wayback: { url: site.url } } },
);
afterAll(() => product.close().then(site.close));
const { client } = await product.connect({ path: '/mcp?toolsets=web' });

test.each([
  ['fetch_page', '/plain', 'http', PROSE],
  ['fetch_page', '/app', 'browser', 'Drawn by a script, in a café.'],
  ['fetch_page', '/plans', 'browser', '$49 a month'],
  ['fetch_stealth', '/plain', 'browser', PROSE],
  ['fetch_stealth', '/wall', 'wayback', PROSE],
])('%s reads %s by %s', async (name, path, source, text) => {
  const { structuredContent } = await client.callTool({ name, arguments: { url: site.url + path } });
  expect(structuredContent).toMatchObject({ source, content: expect.stringContaining(text) });
});

test('health names the browser', async () => {
  expect((await product.call('health')).in_use.browser).toMatch(/chrom/i);
});
