import type { Fault, Text } from './fault.ts';
import { findNumerals, knowsNumberWords, type Numeral } from './numbers.ts';
import { type Unit, unitAt } from './units.ts';

interface Figure extends Numeral {
  written: string;
  unit?: Unit;
  /** The words just before it. */
  lead: string;
}

const ABOUT =
  /(?:\b(?:about|around|roughly|approximately|approx\.|some|nearly|almost|close to|circa|ca\.|estimated|etwa|rund|fast|knapp|ungefähr|environ|près de|presque|unos|unas|casi|cerca de|alrededor de|aproximadamente|ongeveer)|около|примерно|почти|[~≈约約])\W*$/iu;
const OVER =
  /(?:\b(?:over|more than|above|at least|exceed\w*|mehr als|plus de|más de|mais de)|über|более|超过|>)\W*$/iu;
const UNDER = /(?:\b(?:under|less than|fewer than|below|weniger als|moins de|menos de)|менее|<)\W*$/iu;
const RANGE = /^ ?(?:[-–—]|to|and|or|bis|und|à|et|a|y) ?\p{Sc}?$/u;
/** "3.10" is another version than "3.1". */
const VERSION = /(?:\p{Lu}[\p{L}.]*|\bversion|\bv)[ -]?$/u;
/** Number words that are as often plain words. They bear out a figure, and assert none. */
const LOOSE = /^(?:zero|null|second|both|double|doubled|triple|tripled|pair|decade|twice|neuf|sei|\p{sc=Han}+)$/iu;
const FRACTIONS: [RegExp, number][] = [
  [/\bhalf\b/i, 50],
  [/\b(?:a|one)[ -]quarter\b/i, 25],
  [/\bthree[ -]quarters\b/i, 75],
  [/\b(?:a|one)[ -]fifth\b/i, 20],
];
/** How far a rounded figure may lie from the true one. */
const ROUNDING = 0.1;

function findFigures({ text, language }: Text): Figure[] {
  const figures = findNumerals(text, language).map(
    (numeral): Figure => ({
      ...numeral,
      written: text.slice(numeral.start, numeral.end),
      unit: unitAt(text, numeral),
      lead: text.slice(Math.max(0, numeral.start - 24), numeral.start),
    }),
  );
  for (const [at, low] of figures.entries()) {
    if (low.unit?.kind === 'temperature' && /(?:(?<!\w)[-−]|minus )$/.test(low.lead))
      low.values = low.values.map((value) => -value);
    const high = figures[at + 1];
    if (!high || !RANGE.test(text.slice(low.end, high.start))) continue;
    // The ends of a range share what only one of them spells out: "3 to 5 million", "$3-5", "2019-20".
    const [from = 0, to = 0] = [low.values[0], high.values[0]];
    if (low.scale === 1 && high.scale > 1 && from * high.scale < to) low.values.push(from * high.scale);
    if (/^\d{4}$/.test(low.written) && /^\d\d$/.test(high.written)) high.values.push(from - (from % 100) + to);
    low.unit ??= high.unit;
    high.unit ??= low.unit;
  }
  return figures;
}

function isAsserted({ digits, written, values, lead, end }: Figure, text: string): boolean {
  if (digits) return !lead.endsWith('^');
  const isFraction = /(?:\ba|\bone)[ -]$/i.test(lead) && /(?:th|third)$/.test(written);
  const isIdiom = /^[ -](?:part(?:y|ies)|thirds|quarters)\b/.test(text.slice(end, end + 10));
  return values[0] !== 1 && !LOOSE.test(written) && !isFraction && !isIdiom;
}

/** The place of the last digit that is not a trailing zero: 100 for 1,200. */
function stepOf(value: number): number {
  const [digits = '', power] = Number(value.toPrecision(12)).toExponential().split('e');
  return 10 ** (Number(power) - (digits.split('.')[1]?.length ?? 0));
}

function agrees(stated: Figure, found: Figure): boolean {
  if (stated.digits && stated.written === found.written && stated.unit?.kind !== 'temperature') return true;
  const isVersion = /^\d+\.\d\d?$/.test(stated.written) && !stated.unit && VERSION.test(stated.lead);
  if (isVersion && found.written.includes('.')) return false;
  return stated.values.some((said) =>
    found.values.some((value) => {
      const gap = Math.abs(said - value);
      if (gap <= Math.abs(value) * 1e-12) return true;
      if (gap > Math.abs(value) * ROUNDING || (/^(?:1[5-9]|20)\d\d$/.test(found.written) && !found.unit)) return false;
      if (ABOUT.test(stated.lead)) return gap <= stepOf(said) / 2;
      if (OVER.test(stated.lead)) return value > said && gap < stepOf(said);
      return UNDER.test(stated.lead) && value < said && gap < stepOf(said);
    }),
  );
}

/** The figures that the evidence lacks, or gives in another unit. Both texts have plain digits and no dates. */
export function figureFaults(statement: Text, evidence: Text): Fault[] {
  const readsWords = statement.language === evidence.language || knowsNumberWords(evidence.language);
  const stated = findFigures(statement).filter((one) => isAsserted(one, statement.text) && (one.digits || readsWords));
  if (stated.length === 0) return [];
  // Evidence may mix languages, and one of them may be the statement's.
  const spelled =
    statement.language === evidence.language ? [] : findFigures({ ...evidence, language: statement.language });
  const known = [...findFigures(evidence), ...spelled.filter(({ digits }) => !digits)];
  const shares = FRACTIONS.filter(([words]) => words.test(evidence.text)).map(([, share]) => share);

  return stated.flatMap((figure): Fault[] => {
    const { unit, written } = figure;
    if (unit?.name === 'percent' && figure.values.some((value) => shares.includes(value))) return [];
    const matches = known.filter((found) => agrees(figure, found));
    if (matches.length === 0) return [{ kind: 'figure', message: `Its evidence lacks the figure ${written}.` }];
    if (!unit || matches.some((found) => found.unit?.name === unit.name)) return [];
    // A bare figure, as in a table, may take its unit from a heading.
    const other =
      matches.find((found) => found.unit?.kind === unit.kind) ??
      (matches.every((found) => found.unit) ? matches[0] : undefined);
    if (!other?.unit) return [];
    return [{ kind: 'unit', message: `It gives ${written} in ${unit.name}, and its evidence in ${other.unit.name}.` }];
  });
}
