import { createHash } from 'node:crypto';

export type Random = ReturnType<typeof seeded>;

const MODULUS = 2 ** 31 - 1;

/** The same seed gives the same draws. They are cheap, as the mocks share the CPUs with what is measured. */
export function seeded(seed: string) {
  let state = 1 + (createHash('sha256').update(seed).digest().readUInt32BE() % (MODULUS - 1));
  function share(): number {
    state = (state * 48_271) % MODULUS;
    return state / MODULUS;
  }
  const below = (limit: number): number => Math.floor(share() * limit);
  return { below, share, pick: <Item>(items: Item[]) => items[below(items.length)] as Item };
}
