import { expect, test } from 'vitest';
import { runCrashes } from '../../bench/stress/crash-run.ts';

test('four kills at seeded moments lose no work and no money', { timeout: 300_000 }, async () => {
  const { figures, takeovers, troubles } = await runCrashes({
    fault: 'kill',
    count: 4,
    workers: 0,
    sessions: 2,
    seed: 1,
  });
  expect(
    figures.filter(({ holds }) => !holds),
    troubles.join('\n'),
  ).toEqual([]);
  expect(takeovers).not.toEqual([]);
});
