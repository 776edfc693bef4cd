import { z } from 'zod';

const LONGEST_EMAIL = 254;

/** The one spelling under which an address is stored, or undefined for text that is no address. */
export function emailIn(text: string): string | undefined {
  // Only ASCII: in lower case, some other letters would turn into those of somebody else's address.
  const email = text.trim();
  return email.length <= LONGEST_EMAIL && z.regexes.html5Email.test(email) ? email.toLowerCase() : undefined;
}
