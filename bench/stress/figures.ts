import { print, table } from '../../src/cli/terminal.ts';

/** `holds` is left out of a figure that has no target. */
export interface Figure {
  name: string;
  value: string | number;
  holds?: boolean;
}

export const none = (name: string, count: number): Figure => ({ name, value: count, holds: count === 0 });

export const all = (name: string, count: number, total: number): Figure => ({
  name,
  value: `${count} of ${total}`,
  holds: count === total && total > 0,
});

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;

/** Makes the exit code 1 if one of them misses its target. */
export function printFigures(figures: Figure[]): void {
  const verdict = (holds?: boolean) => (holds === undefined ? '' : holds ? 'ok' : 'FAILED');
  print(table(figures.map(({ name, value, holds }) => [name, String(value), verdict(holds)])));
  if (figures.some(({ holds }) => holds === false)) process.exitCode = 1;
}
