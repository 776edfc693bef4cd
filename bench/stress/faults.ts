import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../random.ts';
import type { Blow } from './audit.ts';
import type { Deployment } from './deployment.ts';
import type { Member } from './member.ts';

/** Longer than a takeover needs. */
const FREEZE_MS = 16_000;
const MOST_STARTUP_MS = 1500;
const MOST_OUTAGE_MS = 3000;

interface Scene {
  deployment: Deployment;
  victim: Member;
  random: Random;
  blows: Blow[];
  /** How many blows there are to be in all. */
  count: number;
}

export type Fault = keyof typeof FAULTS;

/** Each deals a blow, and returns once its victim is back. */
export const FAULTS = {
  async kill({ victim, random, blows, count }: Scene) {
    async function strike() {
      const killed = victim.kill();
      blows.push({ process: victim.name, at: Date.now() });
      await killed;
    }
    await strike();
    // Some land while it recovers from the one before.
    while (blows.length < count && random.below(10) === 0)
      await Promise.all([victim.start(), sleep(random.below(MOST_STARTUP_MS)).then(strike)]);
    await victim.start();
  },

  async freeze({ victim, blows }: Scene) {
    victim.signal('SIGSTOP');
    blows.push({ process: victim.name, at: Date.now() });
    await sleep(FREEZE_MS);
    victim.signal('SIGCONT');
  },

  async postgres({ deployment, random, blows }: Scene) {
    blows.push({ process: 'postgres', at: Date.now() });
    await deployment.postgres?.stop();
    await sleep(random.below(MOST_OUTAGE_MS));
    await deployment.postgres?.start();
  },
};
