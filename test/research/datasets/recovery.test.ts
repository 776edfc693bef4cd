import { expect, onTestFinished, test } from 'vitest';
import { gate } from '../../sessions/fixtures.ts';
import { eventually } from '../../support/eventually.ts';
import { startProduct } from '../../support/product.ts';
import { startFakeWeb } from '../../support/sites.ts';

const staff = { Crumb: 12, Rye: 7, Spelt: 3 };

test('a dataset outlasts an outage, and a restart in the middle of it', async () => {
  const web = await startFakeWeb(
    Object.entries(staff).map(([title, count]) => ({ title, text: `Employees: ${count}` })),
  );
  let product = await startProduct(web.env);
  onTestFinished(() => product.close().then(web.close));
  const cut = gate();
  let isDown = false;
  web.setFault((request, _, url) => {
    if (url.pathname === '/rye') isDown = true;
    if (!isDown) return false;
    cut.open();
    return request.socket.destroy();
  });
  const { session_id } = await product.call('start_dataset', {
    prompt: 'Staff numbers for these bakeries: Crumb, Rye and Spelt.',
    schema: { bakery: 'string', employees: 'number' },
    budget: 1,
  });
  await cut.opened;
  const whenCut = web.requests.length;
  await eventually(() => expect(web.requests.slice(whenCut).join()).toContain('/search'));
  await product.close();
  web.setFault(undefined);
  product = await startProduct(product.env);

  expect(await product.finish(session_id)).toMatchObject({ status: 'completed', successful_completion: true });
  const { rows } = await product.call('get_output', { session_id });
  expect(rows.map(({ data }) => [data.bakery.value, data.employees.value])).toEqual(Object.entries(staff));
});
