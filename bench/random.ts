import { createHash } from 'node:crypto';

export type Random = ReturnType<typeof seeded>;

/** The same seed gives the same draws. */
export function seeded(seed: string) {
  let draws = 0;
  const below = (limit: number): number =>
    createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
  return {
    below,
    share: () => below(2 ** 32) / 2 ** 32,
    pick: <Item>(items: Item[]) => items[below(items.length)] as Item,
  };
}
