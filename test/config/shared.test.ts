import { expect, onTestFinished, test } from 'vitest';
import { createLiveSettings } from '../../src/config/live.ts';
import { shareSettings } from '../../src/config/shared.ts';
import { emptyHome, openScratchStore } from '../support/database.ts';

test('a key that one process saves and another removes at once is dropped by the first too', async () => {
  const store = await openScratchStore();
  onTestFinished(store.close);
  async function startProcess() {
    const live = createLiveSettings({ env: { WEBHOUND_HOME: emptyHome() }, background: false });
    const shared = await shareSettings({ ...store, kind: 'postgres' }, live, console.error);
    onTestFinished(shared.close);
    return { settings: live.current, save: shared.save };
  }
  const [one, other] = [await startProcess(), await startProcess()];

  await one.save('OPENAI_API_KEY', 'sk-a-key-saved-by-mistake');
  expect(one.settings.openaiKey).toBe('sk-a-key-saved-by-mistake');
  await other.save('OPENAI_API_KEY', undefined);
  await expect.poll(() => one.settings.openaiKey).toBeUndefined();
});
