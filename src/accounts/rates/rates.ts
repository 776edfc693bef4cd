import type { Rate } from './attempts.ts';

/** What may be tried without a credential. A whole office can share one address. */
export const RATES = {
  wrongCodes: { what: 'wrong codes', most: 10, minutes: 1, alternative: 'use the link from `webhound open`' },
  wrongPasswordsForUserAtAddress: { what: 'wrong passwords for this user from your address', most: 10, minutes: 10 },
  wrongPasswordsAtAddress: { what: 'wrong passwords from your address', most: 100, minutes: 10 },
  /** More than one address can reach, so that one stranger cannot lock a user out. */
  wrongPasswordsForUser: { what: 'wrong passwords for this user', most: 100, minutes: 60 },
  companySignIns: { what: 'sign-ins from your address', most: 300, minutes: 10 },
  registrations: { what: 'client registrations from your address', most: 100, minutes: 10 },
  authorizations: { what: 'authorization requests from your address', most: 300, minutes: 10 },
} satisfies Record<string, Rate>;
