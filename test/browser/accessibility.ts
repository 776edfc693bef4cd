import axe from 'axe-core';
import { expect } from 'vitest';

/** Fails on any serious or critical fault that axe finds, in light and in dark, and on a page wider than its window. */
export async function expectAccessible(page) {
  // Evaluated, because the pages' policy refuses a script tag that is not theirs.
  await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    const faults = violations
      .filter(({ impact }) => ['serious', 'critical'].includes(impact))
      .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
    expect(faults, `${page.url()} in ${colorScheme}`).toEqual([]);
  }
  const overflow = await page.evaluate('document.documentElement.scrollWidth - document.documentElement.clientWidth');
  expect(overflow, `${page.url()} scrolls sideways`).toBe(0);
}
