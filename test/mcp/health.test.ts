import { expect, onTestFinished, test } from 'vitest';
import { startProduct } from '../support/product.ts';

// With no model, health makes no request, so the public web can be on.
test.each([
  [{ WEBHOUND_PUBLIC_WEB: 'on' }, true],
  [{ WEBHOUND_PUBLIC_WEB: 'on', WEBHOUND_CONTACT: 'ops@example.com' }, false],
])('with %o, whether health suggests a contact for Wikipedia is %s', async (env, suggested) => {
  const product = await startProduct(env);
  onTestFinished(() => product.close());
  const { suggestions } = await product.call('health');
  expect(suggestions.join().includes('WEBHOUND_CONTACT')).toBe(suggested);
});
