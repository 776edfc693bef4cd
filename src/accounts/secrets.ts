import { createHash, randomBytes } from 'node:crypto';

export const newSecret = (): string => randomBytes(32).toString('base64url');

/** Our secrets are random, not chosen by people, so a fast hash with no salt is enough. */
export const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');
