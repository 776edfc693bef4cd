// The table of a run's figures, and the floors and ceilings that `--expect` sets on them.

import { InvalidArgumentError } from 'commander';
import { table } from '../../src/cli/terminal.ts';
import type { Figure } from '../stress/figures.ts';

export type Figures = Record<string, number>;

export interface Expectation {
  text: string;
  name: string;
  isFloor: boolean;
  limit: number;
  /** The limit is a multiple of the baseline's figure. */
  isRelative: boolean;
}

export function parseExpectation(text: string): Expectation {
  const [, name, sign, limit, times] = /^([\w.]+) *([<>])= *(\d*\.?\d+)(x?)$/.exec(text.trim()) ?? [];
  if (!name)
    throw new InvalidArgumentError("Write it as 'name>=0.5' or 'name<=200', or as 'name<=0.5x' of the baseline.");
  return { text, name, isFloor: sign === '>', limit: Number(limit), isRelative: times === 'x' };
}

const format = (value = Number.NaN) => (Number.isNaN(value) ? '-' : value.toFixed(value >= 100 ? 0 : 2));

/** A figure that could not be measured meets no expectation. */
export function checkExpectation(expectation: Expectation, figures: Figures, baseline?: Figures): Figure {
  const { text, name, isFloor, limit, isRelative } = expectation;
  const value = figures[name] ?? Number.NaN;
  const bound = isRelative ? limit * (baseline?.[name] ?? Number.NaN) : limit;
  return { name: text, value: format(value), holds: isFloor ? value >= bound : value <= bound };
}

/** One column for each build. */
export function figureTable(names: string[], columns: Record<string, Figures>): string {
  const rows = names.map((name) => [name, ...Object.values(columns).map((figures) => format(figures[name]))]);
  return table([['', ...Object.keys(columns)], ...rows]);
}
