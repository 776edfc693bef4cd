import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { decode } from '../../config/file.ts';

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Undefined when the input ends with no answer. */
export function ask(question: string, { hidden = false } = {}): Promise<string | undefined> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  // Only now is the terminal's own echo off.
  if (hidden) process.stderr.write(question);
  return new Promise((resolve) => {
    let answer: string | undefined;
    lines.once('close', () => {
      if (hidden || answer === undefined) process.stderr.write('\n');
      resolve(answer);
    });
    lines.once('SIGINT', () => {
      lines.close();
      process.exit(130);
    });
    lines.question(question, (text) => {
      answer = text;
      lines.close();
    });
  });
}

/** From a prompt on a terminal, or else all of stdin. */
export async function readValue(name: string, hidden: boolean): Promise<string> {
  if (!process.stdin.isTTY) return decode(await buffer(process.stdin));
  return (await ask(hidden ? `${name} (not shown as you type): ` : `${name}: `, { hidden })) ?? '';
}
