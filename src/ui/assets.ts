import { Hono } from 'hono';
import { allAssets } from '../assets/assets.ts';

export function assetRoutes(): Hono {
  const byPath = new Map(allAssets().map((asset) => [asset.path, asset]));
  return new Hono().get('/assets/:name', async (context, next) => {
    const asset = byPath.get(context.req.path);
    if (!asset) return next();
    return context.body(asset.content, 200, {
      'content-type': asset.type,
      'x-content-type-options': 'nosniff',
      'cache-control': 'max-age=31536000, immutable',
    });
  });
}
