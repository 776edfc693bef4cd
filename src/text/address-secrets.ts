import { createHash } from 'node:crypto';

// Finds the secrets in web addresses: a login before the host, and parameters such as a signature or a token.

export const REDACTED = 'REDACTED';

/** It ends before the target of a Markdown link whose text it is. */
const ADDRESS = /\b[a-z][a-z\d+]{1,15}:\/\/(?:(?!\]\()[^\s<>"])+/gi;
const LOGIN = /^([a-z\d+]+:\/\/)([^/?#]*@)/i;
/** The value leaves out the punctuation of the sentence or the code that the address stands in. */
const PARAMETER =
  /([?&#;])([\w.%[\]-]{1,80})=((?:[^&#;?'`()[\]，。]|\?(?![\w.%-]{1,80}=)|\([^()&]*\))*[^&#;'`()[\]，。.,:!?])/g;
const SECRET_NAME =
  /(token|secret|signature|pass(word|wd|code)|credentials?|(api|access|auth|private|resource|subscription|rl)key(id)?|sess(ion)?id)$|^(sig|pwd?|pass|jwt|hmac|o?auth|authorization|sas)$/;
/** These also name ordinary things, as in `code=E0382`, so the value must look random too. */
const AMBIGUOUS_NAME = /key$|^(code|sid|session|ticket)$/;
const LOOKS_RANDOM = /^(?=.*\d).{12}|^[^_.-]{20}/;
const JSON_WEB_TOKEN = /^eyJ[\w-]+\.eyJ/;

export interface AddressSecret {
  /** Of the address that held it. */
  origin: string;
  /** The parameter's name. A login has none, and its value is `user:password@`. */
  name?: string;
  value: string;
}

/** Tells apart addresses that differ only in their secret. Without the salt, it is no help in guessing one. */
export function placeholderFor(salt: string, { origin, value }: AddressSecret): string {
  return `${REDACTED}-${createHash('sha256').update(`${salt} ${origin} ${value}`).digest('hex').slice(0, 8)}`;
}

function isSecret(name: string, value: string): boolean {
  // A title may end in the middle of the word.
  if (value.startsWith(REDACTED) || REDACTED.startsWith(value)) return false;
  const letters = name.toLowerCase().replace(/[^a-z]/g, '');
  if (SECRET_NAME.test(letters) || JSON_WEB_TOKEN.test(value)) return true;
  if (AMBIGUOUS_NAME.test(letters) && LOOKS_RANDOM.test(value)) return true;
  // The value may be another address, as in `?next=/report%3Fsig%3D...`.
  const inner = value.matchAll(/(?:%3F|%26)([\w.-]{1,80})(?:=|%3D)/gi);
  return [...inner].some(([, innerName = '']) => SECRET_NAME.test(innerName.toLowerCase().replace(/[^a-z]/g, '')));
}

/** The text with each parameter's secret replaced, and with no login in a web address. */
export function redactAddresses(text: string, replace: (secret: AddressSecret) => string = () => REDACTED): string {
  if (!text.includes('://')) return text;
  return text.replace(ADDRESS, (address) => {
    const origin = URL.parse(address.replace(LOGIN, '$1'))?.origin ?? '';
    const withoutLogin = address.replace(LOGIN, (whole, scheme: string, value: string) => {
      // In other schemes a name alone is no secret, as in ssh://git@host.
      if (!/^https?:/i.test(scheme) && !value.includes(':')) return whole;
      replace({ origin, value });
      return scheme;
    });
    return withoutLogin.replace(PARAMETER, (whole, mark: string, name: string, value: string) =>
      isSecret(name, value) ? `${mark}${name}=${replace({ origin, name, value })}` : whole,
    );
  });
}

export function secretsIn(text: string): AddressSecret[] {
  const secrets: AddressSecret[] = [];
  redactAddresses(text, (secret) => {
    secrets.push(secret);
    return secret.value;
  });
  return secrets;
}

/** The address without its login, and without the parameters that hold a secret or held one. */
export function bareAddress(address: string): string {
  const redacted = redactAddresses(address);
  const url = redacted.includes(`=${REDACTED}`) && URL.parse(redacted);
  if (!url) return redacted;
  const parameters = url.search.slice(1).split('&');
  url.search = parameters.filter((parameter) => !parameter.includes(`=${REDACTED}`)).join('&');
  url.pathname = url.pathname.replace(new RegExp(`;[^;/]*=${REDACTED}[^;/]*`, 'g'), '');
  url.hash = '';
  return url.href;
}

/** A copy of plain data, with every string in it changed. `key` is that of the field which holds the string. */
export function mapStrings<Value>(value: Value, change: (text: string, key: string) => string, key = ''): Value {
  if (typeof value === 'string') return change(value, key) as Value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, key)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([name, item]) => [name, mapStrings(item, change, name)]);
  return Object.fromEntries(entries);
}

/** A shorter value could be an ordinary word of the text. */
const SHORTEST_MASKED = 8;

/** For a text that repeats a secret. Its length stays the same, so that positions in it still hold. */
export const maskValues = (text: string, values: string[]): string =>
  values
    .filter(({ length }) => length >= SHORTEST_MASKED)
    .reduce((masked, value) => masked.replaceAll(value, '*'.repeat(value.length)), text);
