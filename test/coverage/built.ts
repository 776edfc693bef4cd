// The executable and the worker threads run from dist/, where Vitest does not see them. Node records them in a folder.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { mergeProcessCovs } from '@bcoe/v8-coverage';
import convert from 'ast-v8-to-istanbul';
import { parseAstAsync } from 'vitest/node';

const DIST = `${pathToFileURL(resolve('dist'))}/`;
const KINDS = [
  ['s', 'statementMap', (statement) => statement],
  ['f', 'fnMap', ({ loc }) => loc],
  ['b', 'branchMap', ({ loc }) => loc],
];

function recordedIn(folder) {
  let merged = { result: [] };
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    try {
      const { result } = JSON.parse(readFileSync(join(folder, name), 'utf8'));
      merged = mergeProcessCovs([merged, { result: result.filter(({ url }) => url.startsWith(DIST)) }]);
    } catch (error) {
      // A process that a test killed may have left half a file.
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
  return merged.result;
}

/** Only what Vitest counts can gain hits, so two compilers' views of one file add nothing to the totals. */
function addHits(counted, built) {
  for (const [hits, places, locate] of KINDS) {
    const keyOf = (place) => JSON.stringify([place.type, locate(place).start]);
    const ids = new Map(Object.entries(counted[places]).map(([id, place]) => [keyOf(place), id]));
    for (const [builtId, place] of Object.entries(built[places])) {
      const id = ids.get(keyOf(place));
      if (id === undefined) continue;
      const [have, more] = [counted[hits][id], built[hits][builtId]];
      counted[hits][id] = Array.isArray(have) ? have.map((count, at) => count + (more[at] ?? 0)) : have + more;
    }
  }
}

export async function addBuiltCoverage(coverageMap, folder) {
  for (const coverage of recordedIn(folder)) {
    const path = fileURLToPath(coverage.url);
    const code = readFileSync(path, 'utf8');
    const sourceMap = JSON.parse(readFileSync(`${path}.map`, 'utf8'));
    const files = await convert({ code, coverage, sourceMap, ast: parseAstAsync(code) });
    for (const [file, built] of Object.entries(files)) {
      if (file in coverageMap.data) addHits(coverageMap.fileCoverageFor(file).data, built);
    }
  }
  return coverageMap;
}
