import { readFileSync } from 'node:fs';
import { verifyArchive } from '../../exports/archive/verify.ts';
import { badInput } from '../arguments.ts';
import { reasonOf } from '../files/collect.ts';
import { count, oneLine, print } from '../terminal.ts';

export function verify(path: string, { json }: { json?: boolean }): void {
  const result = verifyArchive(readArchive(path));
  const { sha256, files, snapshots, quotes, problems } = result;
  const passed = problems.length === 0;
  if (!passed) process.exitCode = 1;
  const lines = [
    ...problems.map(oneLine),
    passed
      ? `Verified ${count(quotes, 'quote')}, ${count(snapshots, 'snapshot')} and ${count(files, 'file')}.`
      : `Not verified: ${count(problems.length, 'problem')}.`,
    `SHA-256 of the archive: ${sha256}`,
  ];
  print(json ? JSON.stringify({ passed, ...result }, null, 2) : lines.join('\n'));
}

function readArchive(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw badInput(
      `Cannot read "${path}": ${reasonOf(error)}.`,
      'Name a file that was exported in the format archive.',
    );
  }
}
