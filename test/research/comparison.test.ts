import { afterAll, expect, test } from 'vitest';
import { startCompanyWeb } from '../support/companies.ts';
import { startProduct } from '../support/product.ts';
import { startProvider } from '../support/provider.ts';
import { sectionOf } from './lab.ts';

const web = await startCompanyWeb(3);
const provider = await startProvider({ reply: () => 'No.' });
afterAll(() => Promise.all([web.close(), provider.close()]));

test.each([
  ['extractive', {}],
  ['model', provider.env],
])(
  'with the %s engine, three pricing pages in three layouts give the table that opens the report',
  async (_engine, env) => {
    const product = await startProduct({ ...web.env, ...env });
    const [a, b, c] = web.companies;
    const { session_id } = await product.research({
      prompt: `Compare ${a.name}, ${b.name} and ${c.name} on price and free trial.`,
      budget: 2,
    });
    const { content_markdown: report } = await product.call('get_output', { session_id });
    await product.close();

    const [heading, , , , ...rows] = report.split('\n').slice(2, 9);
    expect(heading).toBe('## Comparison');
    for (const [at, sign] of ['$', '€', '£'].entries()) {
      const { name, teamPrice, trialDays } = web.companies[at];
      const [, label, price, trial] = rows[at].split('|').map((cell) => cell.trim());
      expect(label).toBe(name);
      expect(price).toMatch(new RegExp(`\\${sign}${teamPrice}\\b.*month.*\\[\\d\\]$`));
      expect(price).toContain('Team');
      expect(sectionOf(report, `${name}: free trial`)).toContain(`${trialDays} days`);
      expect(trial).toMatch(new RegExp(`\\b${trialDays} days.*\\[\\d\\]$`));
    }
  },
);
