import { detectLanguage } from '../../../text/language.ts';
import { analyzerFor } from '../../../text/terms.ts';
import { checkAgainst, findFaults } from '../../checks/checks.ts';
import { narrow } from '../../checks/narrow.ts';
import { type Case, secondOpinion } from '../../checks/second-opinion.ts';
import type { Phase } from '../../ports.ts';
import type { Claim } from '../../results.ts';
import type { ModelContext } from './model-context.ts';

/** A model's sentence, with the quotes that it says it rests on. */
export interface Assertion extends Case {
  /** What else it may draw a name or a date from: its sources' titles, dates and headings. */
  setting: string;
}

/** A model has no address to give, not even one that a page showed it: links are made by the renderer alone. */
const POINTS_AWAY = /\/\/\S|\bwww\.|\]\(/i;

/** So short an answer as "Yes, it is." rests on its question's words. */
const FEW_WORDS = 1;

/** A question or a label asserts nothing, so it may bring no address, name, figure or quotation of its own. */
export function labelFault(label: string, known: string): string | undefined {
  if (POINTS_AWAY.test(label)) return 'It gives an address.';
  return findFaults(label, narrow(label, known).text).find(({ kind }) => kind !== 'negation' && kind !== 'hedge')
    ?.message;
}

/** A paraphrase keeps a name or a word of its source. A translation need not. */
function sharesNothing(statement: string, source: string): boolean {
  const language = detectLanguage(source);
  if (detectLanguage(statement) !== language) return false;
  const { stems } = analyzerFor(language);
  const [said, known] = [stems(statement), new Set(stems(source))];
  return said.length > FEW_WORDS && !said.some((stem) => known.has(stem));
}

function faultOf({ statement, quotes, setting, isInference }: Assertion): string | undefined {
  if (quotes.length === 0) return 'It cites no evidence.';
  if (POINTS_AWAY.test(statement)) return 'It gives an address.';
  const source = [...quotes, setting].join('\n');
  if (!isInference && sharesNothing(statement, source)) return 'It has no word in common with its evidence.';
  const faults = findFaults(statement, source);
  // A conclusion may deny or doubt what no single quote does.
  return faults.find(({ kind }) => !isInference || (kind !== 'negation' && kind !== 'hedge'))?.message;
}

/**
 * Keeps the assertions that their quotes bear out, each with how that was found, and records why the others fell.
 * The checks in code come first and are final: no model can pass a figure, a name or an address that the quotes lack.
 * `settled` are earlier assertions, shown to the model only so that it can see conflicts with them.
 */
export async function vet<Item extends Assertion>(
  assertions: Item[],
  context: ModelContext,
  { phase, keep, settled = [] }: { phase: Phase; keep?: number; settled?: Item[] },
): Promise<{ passed: Map<Item, Claim['method']>; conflicts: [Item, Item][] }> {
  const sound = assertions.filter((assertion) => {
    const fault = faultOf(assertion);
    if (fault) context.reject(assertion.statement, fault);
    return !fault;
  });
  const passed = new Map<Item, Claim['method']>();
  if (sound.length === 0) return { passed, conflicts: [] };

  const cases = [...sound, ...settled].map((item) => ({
    ...item,
    item,
    quotes: [...item.quotes, `(Source: ${item.setting})`],
  }));
  const { verdicts, conflicts, failure } = await secondOpinion(cases, {
    ask: context.ask,
    model: context.models.judge,
    phase,
    keep,
  });
  const fresh = cases.slice(0, sound.length);
  if (fresh.some((asked) => !verdicts.has(asked))) {
    const why = failure ?? `${context.models.judge.id} gave no verdict on them.`;
    context.notice('fallback:checking', `Some statements were checked in code alone, without a model. ${why}`);
  }

  for (const asked of fresh) {
    const { item } = asked;
    const ruling = verdicts.get(asked);
    const verdict = ruling ?? checkAgainst(item.statement, [item.setting, ...item.quotes].join('\n')).verdict;
    if (verdict === 'supported') passed.set(item, ruling ? 'model' : 'code');
    else context.reject(item.statement, `${ruling ? 'A model' : 'A check in code'} gave it the verdict ${verdict}.`);
  }
  return { passed, conflicts: conflicts.map(([one, other]) => [one.item, other.item]) };
}
