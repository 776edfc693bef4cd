import { createHash } from 'node:crypto';
import { sendJson, serve } from './sites.ts';

/**
 * Hugging Face with one model, under any name, made of `files` by path. As there, weights lie behind a redirect.
 * Set `hub.sendWeights = (response, bytes) => ...` to spoil their download.
 */
export async function startFakeHub(files) {
  const listing = Object.entries(files).map(([path, content]) => {
    const size = Buffer.byteLength(content);
    const oid = createHash('sha1').update(`blob ${size}\0`).update(content).digest('hex');
    const lfs = path.endsWith('.onnx') ? { oid: createHash('sha256').update(content).digest('hex') } : undefined;
    return { type: 'file', path, size, oid, lfs };
  });
  const server = await serve((_request, response, { pathname }) => {
    if (pathname.includes('/unknown/')) return response.writeHead(401).end();
    if (pathname.startsWith('/api/models/')) return sendJson(response, listing);
    if (pathname.startsWith('/storage/')) return hub.sendWeights(response, Buffer.from(files[pathname.slice(9)]));
    const path = pathname.replace(/^.*?\/resolve\/\w+\//, '');
    if (path.endsWith('.onnx')) return response.writeHead(302, { location: `/storage/${path}` }).end();
    response.end(files[path]);
  });
  const hub = {
    env: { HF_ENDPOINT: server.url },
    requests: server.requests,
    sendWeights: (response, bytes) => response.end(bytes),
    close: server.close,
  };
  return hub;
}
