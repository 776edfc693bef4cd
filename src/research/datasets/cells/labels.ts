import { currencyIn, periodIn } from '../values/money.ts';
import type { Fact, Line } from './facts.ts';

const LABELLED = /^([^:：]{1,80}?) ?(?:: |：)(.+)$/;
const LONGEST_LABEL = 40;
const LONGEST_LIST = 100;
const LONGEST_BARE_VALUE = 120;
/** How many lines of a pricing card may stand between the plan's name and its price. */
const CARD_LINES = 3;

const isText = (line: Line | undefined): line is Line => line?.kind === 'paragraph' || line?.kind === 'item';
const isShort = ({ text }: Line): boolean => text.length <= LONGEST_LABEL && !/: |[.!?]$/.test(text);
const isSentence = (text: string): boolean => /[.!?]$/.test(text) && text.split(' ').length > 4;
const isPrice = (text: string): boolean =>
  /^(?:from |starting at )?(?:[A-Z]{0,3} ?\p{Sc}? ?\d[\d.,]* ?(?:\p{Sc}|[A-Z]{3})?)(?:$|[ /])/iu.test(text) &&
  currencyIn(text.slice(0, 24)) !== undefined;

function factOf(label: Line, value: Line, text = value.text): Fact {
  const [start, end] = [Math.min(label.start, value.start), Math.max(label.end, value.end)];
  return { method: 'label', label: label.text, value: text, start, end, headings: label.headings };
}

/** "Label: value", alone or several to a line, and under the line that opens their list. */
function inlineFacts(lines: Line[]): Fact[] {
  let group: Line | undefined;
  return lines.flatMap((line) => {
    const above = line.kind === 'item' ? group : undefined;
    if (line.kind !== 'item' || line.text.endsWith(':'))
      group = isText(line) && (isShort(line) || /^[^:]{1,80}:$/.test(line.text)) ? line : undefined;
    if (!isText(line)) return [];
    return line.text.split(/ [|·•] (?=[^:|·•]{1,40}: )|(?<=\w{3})[.;] (?=\p{Lu}[\p{L} ]{1,25}: )/u).flatMap((part) => {
      const [, label, value] = LABELLED.exec(part) ?? [];
      return label && value ? { ...factOf(above ?? line, line, value), label, group: above?.text } : [];
    });
  });
}

/** A heading, a term or a line that ends in a colon, with the value or the list below it. */
function stackedFacts(lines: Line[]): Fact[] {
  return lines.flatMap((line, at) => {
    const opens = line.kind === 'heading' || (isText(line) && line.text.endsWith(':'));
    const next = lines[at + 1];
    if (!opens || !isText(next)) return [];
    let end = at + 2;
    while (next.kind === 'item' && lines[end]?.kind === 'item' && end - at <= LONGEST_LIST) end += 1;
    if (end - at > LONGEST_LIST) return [];
    const values = lines.slice(at + 1, end);
    const isBare = ({ text }: Line) => text.length <= LONGEST_BARE_VALUE && !/:( |$)/.test(text) && !isSentence(text);
    return values.every(isBare) ? factOf(line, values.at(-1) ?? next, values.map(({ text }) => text).join('; ')) : [];
  });
}

/** Runs of short lines that take turns as label and value. In a row of tiles, the figure comes first. */
function tileFacts(lines: Line[]): Fact[] {
  const runs: Line[][] = [[]];
  for (const line of lines) {
    if (line.kind === 'paragraph' && isShort(line) && !line.text.endsWith(':')) runs.at(-1)?.push(line);
    else if (runs.at(-1)?.length) runs.push([]);
  }
  return runs.flatMap((run) => {
    // With a line left over, there is no telling which lines belong together.
    if (run.length % 2 === 1) return [];
    const figureFirst = /^\P{L}*\d/u.test(run[0]?.text ?? '');
    return run.flatMap((line, at) => {
      const next = run[at + 1];
      if (at % 2 === 1 || !next) return [];
      return figureFirst ? factOf(next, line) : factOf(line, next);
    });
  });
}

/** A price that stands alone under a plan's name, or after it. Its period may have a line of its own. */
function priceFacts(lines: Line[]): Fact[] {
  return lines.flatMap((line, at): Fact | [] => {
    const [, named, stated = line.text] = /^([^:|\d]{1,30}?)(?::| [-–—|]) ([^|]+)$/.exec(line.text) ?? [];
    if (
      line.kind === 'data' ||
      (line.kind === 'row' && !named) ||
      line.text.length > LONGEST_BARE_VALUE ||
      !isPrice(stated)
    )
      return [];
    const next = lines[at + 1];
    const last = !periodIn(stated) && isText(next) && /^(?:\/|per )/i.test(next.text) ? next : line;
    const value = last === line ? stated : `${stated} ${last.text}`;
    if (named && !/^price$/i.test(named))
      return periodIn(value) ? { ...factOf(line, last, value), label: 'price', plan: named } : [];
    const above = lines.slice(Math.max(0, at - CARD_LINES), at);
    const name = above.findLast(({ kind }) => kind === 'heading') ?? above.slice(-1).find(isShort);
    // Without a period, a sum under a heading may be anything, such as revenue.
    const isOffer = periodIn(value) || named || line.headings.some(({ text }) => /\b(?:pric|plans?\b)/i.test(text));
    return name && isOffer ? { ...factOf(name, last, value), label: 'price', plan: name.text } : [];
  });
}

export const labelFacts = (lines: Line[]): Fact[] =>
  [priceFacts, inlineFacts, stackedFacts, tileFacts].flatMap((find) => find(lines));
