import { afterAll, beforeAll, beforeEach } from 'vitest';
import { startProduct } from '../support/product.ts';
import { startFakeWeb } from '../support/sites.ts';

/** One product and one fake web for a file of tests. Each test publishes its own pages. */
export function useLab(settings = {}, tuning = undefined) {
  const pages = [];
  const lab = {
    publish: (...more) => pages.push(...more),

    /** Runs a session to its end, and gives all that a caller can read of it. */
    async research(prompt, args = {}) {
      return lab.read(await lab.product.research({ prompt, budget: 1, ...args }));
    },

    async read(state) {
      const call = (tool) => lab.product.call(tool, { session_id: state.session_id });
      const [output, { claims }, { sources }] = await Promise.all(
        ['get_output', 'get_claims', 'get_sources'].map(call),
      );
      return { state, report: output.content_markdown, claims, sources };
    },
  };

  beforeAll(async () => {
    lab.web = await startFakeWeb(pages);
    lab.product = await startProduct({ ...lab.web.env, ...settings }, tuning);
  });
  beforeEach(() => {
    for (const list of [pages, lab.web.queries, lab.web.requests]) list.length = 0;
    lab.web.setFault(undefined);
  });
  afterAll(async () => {
    await lab.product.close();
    await lab.web.close();
  });
  return lab;
}

/** The text under one heading of a report. */
export const sectionOf = (report, heading) => report.split(/^## /m).find((part) => part.startsWith(heading)) ?? '';
