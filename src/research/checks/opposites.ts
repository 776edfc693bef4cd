import { stemmer } from 'stemmer';
import { foldedWords } from '../../text/words.ts';
import { rowsOf } from './fault.ts';

/** Each line holds two sides. Words on one side say much the same, and the reverse of the other side. */
const PAIRS = `increase rise rose raise grow grew higher greater more elevate enhance boost promote upregulate accelerate | decrease fall fell drop decline reduce reduction lower less fewer diminish inhibit suppress downregulate impair attenuate prevent
improve better best good favorable beneficial | worsen worse worst bad poor poorer harmful
high highest | low lowest
large larger largest big bigger biggest | small smaller smallest
long longer longest | short shorter shortest
fast faster fastest quick | slow slower slowest
strong stronger strongest | weak weaker weakest
old older oldest eldest | young younger youngest
cheap cheaper cheapest | expensive costly
early earlier earliest before | late later latest after
most maximum majority | least minimum minority
first | last
above | below
win won winner victory | lose lost loser defeat
success successful succeed | failure fail unsuccessful
accept approve allow permit | reject refuse deny ban forbid
include | exclude
enable | disable
begin began start | end finish stop
buy bought | sell sold
born birth | died death
profit gain | loss
positive | negative
present presence | absent absence
common frequent | rare
same similar | different
public | private
true | false
safe | dangerous
male man men | female woman women
north northern | south southern
east eastern | west western
import | export`;

/** A side and its opposite differ in the last bit of their numbers. */
const SIDES = new Map(rowsOf(PAIRS).flatMap((words, side) => words.map((word) => [stemmer(word), side] as const)));
const REVERSING = /^(?:un|non|dis|in|im|ir|il)(?=.{5})/;

const sidesOf = (words: string[]) => new Set(words.flatMap((word) => SIDES.get(stemmer(word)) ?? []));

/** Whether an English statement has a word of which the evidence has only the opposite. */
export function saysTheOpposite(statement: string, evidence: string): boolean {
  const [said, known] = [foldedWords(statement), foldedWords(evidence)];
  const [saidSides, knownSides] = [sidesOf(said), sidesOf(known)];
  const reverses = (words: string[], others: string[]) =>
    words.some((word) => {
      const plain = word.replace(REVERSING, '');
      return !others.includes(word) && others.includes(plain) && !words.includes(plain);
    });
  return (
    [...saidSides].some((side) => !knownSides.has(side) && knownSides.has(side ^ 1) && !saidSides.has(side ^ 1)) ||
    reverses(said, known) ||
    reverses(known, said)
  );
}
