import { Command, InvalidArgumentError, Option } from 'commander';

/** Reads flags that each take a whole number, from their defaults and meanings. */
export function readFlags<Name extends string>(flags: Record<Name, [number, string]>, command = new Command()) {
  for (const [name, [fallback, meaning]] of Object.entries<[number, string]>(flags))
    command.addOption(new Option(`--${name} <number>`, meaning).default(fallback).argParser(wholeNumber));
  return command.parse().opts<Record<Name, number>>();
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}
