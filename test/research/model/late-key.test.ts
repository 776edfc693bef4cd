import { expect, onTestFinished, test } from 'vitest';
import { startProduct } from '../../support/product.ts';
import { startProvider } from '../../support/provider.ts';
import { startFakeWeb } from '../../support/sites.ts';

test('a session that began with nothing billable warns once a paid model works on it', async () => {
  const web = await startFakeWeb([{ title: 'Karn lighthouse', text: 'The Karn lighthouse is 31 metres tall.' }]);
  const provider = await startProvider({ reply: () => '{}', providers: ['openai'] });
  const free = await startProduct(web.env);
  const { session_id, alerts } = await free.research({ prompt: 'How tall is the Karn lighthouse?', budget: 1 });
  await free.close();
  const paid = await startProduct({ ...free.env, ...provider.env });
  onTestFinished(async () => {
    await paid.close();
    await Promise.all([web.close(), provider.close()]);
  });
  expect(alerts).toEqual([]);

  await paid.call('resume', { session_id, guidance: 'How old is the Karn lighthouse?' });
  expect((await paid.finish(session_id)).alerts.map(({ code }) => code)).toContain('now_billable');
  const { content_markdown } = await paid.call('get_output', { session_id });
  expect(content_markdown.match(/Nothing could be billed when this session began/g)).toHaveLength(1);
});
