#!/usr/bin/env node
// Runs before anything is installed or built, and on a Node that is too old, so it uses plain built-ins only.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const main = join(root, 'dist', 'main.js');
const modules = join(root, 'node_modules');
const compiler = join(root, 'scripts', 'prepare.ts');

checkNode();
// An installed package comes built, and without its source.
if (existsSync(compiler)) {
  if (['setup', 'upgrade'].includes(process.argv[2] ?? '') && needsDependencies()) installDependencies();
  if (!existsSync(modules)) fail(`Webhound's dependencies are missing. Run "npm ci" in ${root}`);
  if (isStale()) build();
} else if (!existsSync(main)) {
  fail(`The copy of Webhound in ${root} is incomplete. Install it again.`);
}
import(pathToFileURL(main).href).catch((error) => {
  if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
  fail(`${error.message}. Run "npm ci" in ${root}`);
});

/** @param {string} message */
function fail(message) {
  console.error(message);
  process.exit(1);
}

/** @param {string} folder */
function manifestIn(folder) {
  const path = join(folder, 'package.json');
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

function checkNode() {
  const needed = manifestIn(root).engines.node.replace('>=', '');
  const [major, minor] = needed.split('.').map(Number);
  const [ownMajor = 0, ownMinor = 0] = process.versions.node.split('.').map(Number);
  if (ownMajor < major || (ownMajor === major && ownMinor < minor)) {
    fail(`Webhound needs Node ${needed} or later, and this is ${process.versions.node}. Install a newer Node.`);
  }
}

/** An editor may have installed all of a plugin's dependencies, some or none. A clone's may be older than its source. */
function needsDependencies() {
  // npm would empty a linked folder, which others use.
  if (lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  // npm writes this file last.
  if (!existsSync(join(modules, '.package-lock.json'))) return true;
  const { dependencies, devDependencies } = manifestIn(root);
  const pinned = Object.entries({ ...dependencies, ...devDependencies });
  return pinned.some(([name, version]) => manifestIn(join(modules, name))?.version !== version);
}

function installDependencies() {
  console.error("Downloading Webhound's dependencies with npm. This can take a minute.");
  const command = 'npm ci --ignore-scripts --include=dev --prefer-offline --no-audit --no-fund';
  // On Windows npm is a batch file, which only a shell can run.
  const { status } = spawnSync(command, { shell: true, cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) {
    fail(`npm could not install into ${root}. Check that npm is on the PATH and reaches its registry, and try again.`);
  }
}

function isStale() {
  if (!existsSync(main)) return true;
  const builtAt = statSync(main).mtimeMs;
  return ['src', 'scripts', 'package.json', 'package-lock.json'].some((name) =>
    changedSince(join(root, name), builtAt),
  );
}

/**
 * A folder's own time counts too: it is the only trace of a deleted file.
 * @param {string} path
 * @param {number} time
 * @returns {boolean}
 */
function changedSince(path, time) {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  if (stats.mtimeMs > time) return true;
  return stats.isDirectory() && readdirSync(path).some((name) => changedSince(join(path, name), time));
}

function build() {
  if (!existsSync(join(modules, 'tsx'))) fail(`Webhound's build tools are missing. Run "npm ci" in ${root}`);
  console.error('Building Webhound...');
  // Standard output carries reports and MCP messages, so all that the build says goes to standard error.
  const { status } = spawnSync(process.execPath, ['--import', 'tsx', compiler], { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) fail(`Webhound could not be built. Correct the error above, or run "npm ci" in ${root}`);
}
