import { compile } from '../../scripts/compile.ts';

// Worker threads and the executable run from dist/, so it must match the source under test.
export default async function setup() {
  await compile();
}
