import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';

/** Large values are kept as gzipped JSON. zlib does that off the main thread, and not on the database's either. */
export const pack = (value: unknown): Promise<Uint8Array> =>
  promisify(gzip)(JSON.stringify(value), { level: constants.Z_BEST_SPEED });

export const unpack = async <Value>(bytes: Uint8Array): Promise<Value> =>
  JSON.parse((await promisify(gunzip)(bytes)).toString());
