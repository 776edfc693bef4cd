import { detectLanguage } from '../../text/language.ts';
import { dateFaults, findDates } from './dates.ts';
import type { Fault, Text } from './fault.ts';
import { figureFaults } from './figures.ts';
import { addressFaults, quotationFaults, withoutAddresses } from './literals.ts';
import { nameFaults } from './names.ts';
import { withPlainDigits } from './numbers.ts';
import { stanceFaults } from './stance.ts';

// The "com" of an address would pass for Portuguese.
const textOf = (text: string): Text => ({
  text: withPlainDigits(text),
  language: detectLanguage(withoutAddresses(text.slice(0, 2000))),
});

/** The hard faults of a statement against the text that it cites. A paraphrase or a translation has none. */
export function findFaults(statement: string, evidence: string): Fault[] {
  const [said, known] = [textOf(withoutAddresses(statement)), textOf(evidence)];
  const [saidDates, knownDates] = [findDates(said), findDates(known)];
  const faults = [
    ...addressFaults(statement, evidence),
    ...quotationFaults(statement, evidence),
    ...dateFaults(saidDates, knownDates),
    ...figureFaults(saidDates.rest, knownDates.rest),
    ...nameFaults(saidDates.rest, known),
    ...stanceFaults(said, known),
  ];
  return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
}
