import { afterAll, expect, test } from 'vitest';
import { makePdf } from '../support/pdf.ts';
import { startProduct } from '../support/product.ts';
import { htmlPage, sendHtml, serve } from '../support/sites.ts';

const routes = new Map();
const site = await serve((request, response, url) =>
  routes.has(url.pathname) ? routes.get(url.pathname)(request, response) : response.writeHead(404).end(),
);
const tuning = { backends: { alphaxiv: { url: site.url } } };
const product = await startProduct({ WEBHOUND_ALLOW_HOSTS: '127.0.0.1' }, tuning);
const editor = await product.connect();
afterAll(() => Promise.all([product.close(), site.close()]));

function publish(path, body, type = 'text/html; charset=utf-8') {
  routes.set(path, (_request, response) => response.writeHead(200, { 'content-type': type }).end(body));
  return site.url + path;
}
const fetchPage = async (args, name = 'fetch_page') =>
  (await editor.client.callTool({ name, arguments: args })).structuredContent;
const timesAsked = (path) => site.requests.filter((asked) => asked === path).length;

test('a page keeps its tables, code, lists and links, and loses its menus and JSON-LD', async () => {
  const url = publish(
    '/guide',
    `<title>Guide</title><script type="application/ld+json">{"@type":"Product","name":"Kettle","sku":"K-77"}</script>
    <nav><a href="/">Home</a></nav><main><h1>Guide</h1>
    <p>Call <code>boil_water(*args)</code> as <a href="/api_(v2)">the API</a> says, not &lt;b&gt; or [x](y).</p>
    <ol start="3"><li>Fill it.<ul><li>Use cold water.</li></ul></li><li>Switch it on.</li></ol>
    <pre><code class="language-py">if hot:\n    pour()</code></pre>
    <table><tr><th>Size</th><th>Mode</th></tr><tr><td>1 l</td><td>a | b</td></tr></table>
    <table><tr><td>Volts</td><td>230</td></tr><tr><td>Watts</td><td>2000</td></tr></table></main>`,
  );
  const page = await fetchPage({ url });
  expect(page).toMatchObject({ success: true, source: 'http', title: 'Guide', untrusted_text: expect.any(String) });
  expect(page.content.split('\n\n')).toEqual([
    '# Guide',
    `Call \`boil_water(*args)\` as [the API](${site.url}/api_%28v2%29) says, not \\<b> or [x\\](y).`,
    '3. Fill it.\n    - Use cold water.\n4. Switch it on.',
    '```py\nif hot:\n    pour()\n```',
    '| Size | Mode |\n| --- | --- |\n| 1 l | a \\| b |',
    '|  |  |\n| --- | --- |\n| Volts | 230 |\n| Watts | 2000 |',
  ]);
});

test('pieces fit an editor, join to the whole, and cost one request', async () => {
  const whole = JSON.stringify(Array.from({ length: 3000 }, (_, index) => `"${index}" 水🦦`));
  const url = publish('/long.json', whole, 'application/json');
  let joined = '';
  for (let offset = 0; offset !== undefined; ) {
    const piece = await fetchPage({ url, offset });
    expect(Buffer.byteLength(JSON.stringify(piece))).toBeLessThanOrEqual(16_000);
    expect(piece.content).not.toMatch(/\p{Cs}/u);
    joined += piece.content;
    offset = piece.next_offset;
  }
  expect(joined).toBe(whole);
  expect(timesAsked('/long.json')).toBe(1);
  expect(await fetchPage({ url, offset: whole.length + 1 })).toMatchObject({ code: 'VALIDATION_ERROR' });
});

test('a new reading asks whether the page has changed, also behind a redirect', async () => {
  let version = 'one';
  const statuses = [];
  routes.set('/moved', (_request, response) => response.writeHead(302, { location: '/news' }).end());
  routes.set('/news', (request, response) => {
    statuses.push(request.headers['if-none-match'] === version ? 304 : 200);
    response.writeHead(statuses.at(-1), { etag: version }).end(`This is edition ${version}.`);
  });
  const read = async () => (await fetchPage({ url: `${site.url}/moved` })).content;
  expect([await read(), await read()]).toEqual(['This is edition one.', 'This is edition one.']);
  version = 'two';
  expect(await read()).toBe('This is edition two.');
  expect(statuses).toEqual([200, 304, 200]);
});

test('a query gives the matching passages with their offsets, or says that there are none', async () => {
  const filler = 'The river runs past the mill and on to the sea. '.repeat(15);
  const text = [filler, `Otters sleep for eleven hours. ${filler}`, filler].join('\n');
  const url = publish('/river', htmlPage({ title: 'River', text }));
  const found = await fetchPage({ url, query: 'How long does an otter sleep?' });
  expect(found.passage_count).toBe(1);
  const offset = Number(/offset (\d+)/.exec(found.content)[1]);
  expect((await fetchPage({ url, offset, max_chars: 12 })).content).toBe('Otters sleep');
  expect(await fetchPage({ url, query: 'volcano' })).toMatchObject({ success: true, passage_count: 0, content: '' });
});

test('a page that needs a browser says how to get one', async () => {
  const url = publish('/app', '<div id="root"></div><script src="/app.js"></script>');
  expect((await fetchPage({ url })).error).toMatch(/needs a browser.*WEBHOUND_BROWSER/);
});

test('a PDF has page marks', async () => {
  const url = publish('/a.pdf', makePdf([['Otters float.'], ['Beavers build.']]), 'application/pdf');
  const content = '--- Page 1 ---\n\nOtters float.\n\n--- Page 2 ---\n\nBeavers build.';
  expect(await fetchPage({ url }, 'fetch_pdf')).toMatchObject({ source: 'pdf', content });
});

test('a CSV file is a table, with empty cells in their places', async () => {
  const { content } = await fetchPage({ url: publish('/a.csv', 'a,b,c\n1,,3\n,x|y,\n', 'text/csv') });
  expect(content).toBe('| a | b | c |\n| --- | --- | --- |\n| 1 |  | 3 |\n|  | x\\|y |  |');
});

test.each([
  '<rss><channel><title>Log</title><item><title>A &amp; B</title><link>https://example.com/1</link><pubDate>2024</pubDate><description><![CDATA[<p>It <b>works</b>.</p>]]></description></item></channel></rss>',
  '<?xml version="1.0"?><feed><title>Log</title><entry><title>A &amp; B</title><link href="https://example.com/1"/><updated>2024</updated><content type="html">&lt;p&gt;It works.&lt;/p&gt;</content></entry></feed>',
])('a feed is a list of entries: %#', async (feed) => {
  const { content } = await fetchPage({ url: publish('/feed', feed, 'application/xml') });
  expect(content).toBe('# Log\n\n## [A & B](https://example.com/1)\n\n2024\n\nIt works.');
});

test('an arXiv address is read from alphaXiv, once', async () => {
  publish('/abs/2401.00001.md', '# Otter nets\n\nWe train them.', 'text/markdown');
  const url = 'https://arxiv.org/pdf/2401.00001';
  expect(await fetchPage({ url, max_chars: 14 })).toMatchObject({ source: 'alphaxiv', title: 'Otter nets' });
  expect((await fetchPage({ url, offset: 14 })).content).toBe('We train them.');
  expect(timesAsked('/abs/2401.00001.md')).toBe(1);
});

test('oversized, endless and deeply nested pages are refused while other calls are answered', async () => {
  routes.set('/endless', (_request, response) => {
    const more = () => response.write('<p>more</p>'.repeat(10_000), (error) => error || setImmediate(more));
    response.writeHead(200, { 'content-type': 'text/html' });
    more();
  });
  routes.set('/fine', (_request, response) => sendHtml(response, htmlPage({ title: 'Fine', text: 'All is well.' })));
  const urls = [
    `${site.url}/endless`,
    publish('/huge', 'x'.repeat(11 * 1024 * 1024)),
    publish('/deep', `<script></script>${'<div>'.repeat(100_000)}Text`),
    publish('/deep.xml', `<rss>${'<item>'.repeat(100_000)}`, 'application/xml'),
  ];
  const [fine, ...refused] = await Promise.all([`${site.url}/fine`, ...urls].map((url) => fetchPage({ url })));
  expect(fine.content).toContain('All is well.');
  expect(refused).toMatchObject(urls.map(() => ({ success: false, code: 'too_large' })));
});
