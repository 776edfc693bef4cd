import { describe, expect, test } from 'vitest';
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
