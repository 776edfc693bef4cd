import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSitemap } from '../../src/web/reading/sitemap.ts';
import { openServer, openSite, openWeb, READ_WELL, sendArticle } from './harness.ts';

describe('robots.txt', () => {
  test('is fetched once for parallel reads, and our own rules win', async () => {
    const site = await openSite(
      sendArticle,
      '\ufeffUser-agent: webhound\nDisallow: /private\n\nUser-agent: *\nDisallow: /',
    );
    const { reader } = openWeb();
    const outcomes = await Promise.all(['/a', '/b', '/private/c'].map((path) => reader.read(site.url + path)));
    expect(outcomes).toMatchObject([READ_WELL, READ_WELL, { reason: 'robots', transient: false }]);
    expect(site.requests.toSorted()).toEqual(['/a', '/b', '/robots.txt']);
  });

  test('is obeyed at a redirect', async () => {
    const closed = await openSite(sendArticle, 'User-agent: *\nDisallow: /');
    const open = await openSite((_request, response) => response.writeHead(301, { location: closed.url }).end());
    expect(await openWeb().reader.read(open.url)).toMatchObject({ reason: 'robots' });
    expect(closed.pageRequests()).toEqual([]);
  });

  test('a short crawl delay is waited out, and a long one is returned', async () => {
    const { reader } = openWeb();
    const brisk = await openSite(sendArticle, 'User-agent: *\nCrawl-delay: 0.4');
    const start = Date.now();
    await Promise.all(['/a', '/b', '/c'].map((path) => reader.read(brisk.url + path)));
    expect(Date.now() - start).toBeGreaterThanOrEqual(800);

    const slow = await openSite(sendArticle, 'User-agent: *\nCrawl-delay: 300');
    expect(await reader.read(`${slow.url}/a`)).toMatchObject(READ_WELL);
    expect(await reader.read(`${slow.url}/b`)).toMatchObject({ reason: 'throttled', retryAt: expect.any(Number) });
  });

  test('while it fails, nothing is read; once it is merely missing, everything is', async () => {
    let status = 500;
    const site = await openServer((request, response, url) =>
      url.pathname === '/robots.txt' ? response.writeHead(status).end() : sendArticle(request, response, url),
    );
    const { reader } = openWeb();
    expect(await reader.read(site.url)).toMatchObject({ reason: 'server_error', transient: true });
    expect(site.requests).not.toContain('/');
    status = 404;
    expect(await reader.read(site.url)).toMatchObject(READ_WELL);
  });

  test('one caller giving up does not fail another', async () => {
    const site = await openSite();
    const { reader } = openWeb();
    const controller = new AbortController();
    const [abandoned, kept] = [reader.read(site.url, controller.signal), reader.read(site.url)];
    controller.abort(new Error('stopped'));
    await expect(abandoned).rejects.toThrow('stopped');
    expect(await kept).toMatchObject(READ_WELL);
  });
});

const locations = (urls: string[]) => urls.map((url) => `<loc>${url.replaceAll('&', '&amp;')}</loc>`);
const urlset = (...urls: string[]) => `<urlset><url>${locations(urls).join('</url><url>')}</url></urlset>`;
const index = (...urls: string[]) => `<sitemapindex><sitemap>${locations(urls).join('')}</sitemap></sitemapindex>`;

describe('sitemaps', () => {
  async function pagesOf(filesAt: (origin: string) => Record<string, string | Buffer>) {
    const site = await openServer((_request, response, url) => {
      const file = filesAt(url.origin)[url.pathname];
      response.writeHead(file ? 200 : 404).end(file);
    });
    return (await openWeb().reader.sitemap(site.url)).map((url) => url.replace(site.url, ''));
  }

  test('are followed from robots.txt through indexes and gzip, and keep to their site', async () => {
    const pages = await pagesOf((origin) => ({
      '/robots.txt': `Sitemap: ${origin}/index.xml`,
      '/index.xml': index(...['index.xml', 'gone.xml', 'a.xml.gz', 'b.txt'].map((name) => `${origin}/${name}`)),
      '/a.xml.gz': gzipSync(urlset(`${origin}/pricing?a=1&b=2`, 'https://elsewhere.test/')),
      '/b.txt': `${origin}/about\r\n${origin}/team\r\n`,
    }));
    expect(pages).toEqual(['/pricing?a=1&b=2', '/about', '/team']);
  });

  test('/sitemap.xml is tried otherwise, and capped', async () => {
    const many = (origin: string) => Array.from({ length: 6000 }, (_, n) => `${origin}/${n}`);
    expect(await pagesOf((origin) => ({ '/sitemap.xml': urlset(...many(origin)) }))).toHaveLength(5000);
    expect(await pagesOf(() => ({}))).toEqual([]);
  });

  test('an endless chain of indexes ends', async () => {
    const site = await openSite((_request, response, url) => response.end(index(`${url.href}x`)));
    expect(await openWeb().reader.sitemap(site.url)).toEqual([]);
    expect(site.pageRequests()).toHaveLength(8);
  });

  test('CDATA is read, and images are not pages', () => {
    const xml =
      '<urlset><loc> <![CDATA[https://a.test/?x&y]]> </loc><image:loc>https://a.test/i.png</image:loc></urlset>';
    expect(parseSitemap(xml).addresses).toEqual(['https://a.test/?x&y']);
  });

  test('any list of addresses survives a round trip', () => {
    const lists = fc.array(
      fc.webUrl({ withQueryParameters: true }).filter((url) => URL.canParse(url)),
      { minLength: 1 },
    );
    fc.assert(
      fc.property(lists, (urls) => {
        expect(parseSitemap(urlset(...urls))).toEqual({ isIndex: false, addresses: urls });
      }),
      { seed: 1 },
    );
  });
});
