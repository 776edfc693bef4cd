import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const PACKAGE_FOLDER = /^(.*\/)?node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

/** The licence of each package that has code among `inputs`, which are paths from `root`. */
export function licenceNotices(root: string, inputs: string[]): string {
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input)?.[0] ?? []));
  const notices = [...folders].map((folder) => noticeOf(resolve(root, folder))).sort();
  return ['The files in this folder include code from the packages below.\n', ...notices].join(`\n${'-'.repeat(80)}\n`);
}

function noticeOf(folder: string): string {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
  if (files.length === 0) {
    throw new Error(`${name} has no licence file, so it cannot be bundled. List it under "dependencies" instead.`);
  }
  return [`${name} ${version}\n`, ...files.map((file) => readFileSync(join(folder, file), 'utf8'))].join('\n');
}
