import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bareAddress, redactAddresses } from '../../src/text/address-secrets.ts';

test.each([
  ['https://ann:p@ss@a.example/x', 'https://a.example/x'],
  ['postgres://ann:pw@db/x', 'postgres://db/x'],
  ['See https://a.example/?v=2&sig=a%2Fb.', 'See https://a.example/?v=2&sig=REDACTED.'],
  ['https://a.example/#access_token=abc&x=1', 'https://a.example/#access_token=REDACTED&x=1'],
  ['https://a.example/?X-Amz-Signature=abc', 'https://a.example/?X-Amz-Signature=REDACTED'],
  ['https://a.example/a;jsessionid=abc?p=1', 'https://a.example/a;jsessionid=REDACTED?p=1'],
  ["get('https://a.example/?key=AIza0123456789').then()", "get('https://a.example/?key=REDACTED').then()"],
  ['[https://a.b/?sig=1](https://a.b/?sig=1)', '[https://a.b/?sig=REDACTED](https://a.b/?sig=REDACTED)'],
  ['https://a.example/?next=%2Fa%3Ftoken%3Dabc', 'https://a.example/?next=REDACTED'],
])('%s is redacted', (text, redacted) => expect(redactAddresses(text)).toBe(redacted));

test.each([
  'https://a.example/errors?code=E0382&key=max_connections&author=ann',
  'https://npm.example/@scope/name?q=token',
  'ssh://git@a.example/repo',
])('%s is left as it is', (text) => expect(redactAddresses(text)).toBe(text));

test('an address is lent with its other parameters', () => {
  expect(bareAddress('https://a.example/x?v=2&sig=REDACTED-0123abcd&token=t')).toBe('https://a.example/x?v=2');
});

test('no encoded value of a signature survives, and redacting twice changes nothing', () => {
  const property = fc.property(fc.webUrl(), fc.string(), (base, value) => {
    const url = new URL(base);
    url.searchParams.set('sig', `zq${value}qz`);
    const redacted = redactAddresses(url.href);
    expect(new URL(redacted).searchParams.get('sig')).toBe('REDACTED');
    expect(redactAddresses(redacted)).toBe(redacted);
  });
  fc.assert(property, { seed: 1 });
});
