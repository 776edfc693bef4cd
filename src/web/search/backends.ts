import type { Backend } from './backend.ts';
import { duckduckgo } from './duckduckgo.ts';
import { brave, exa, serper, tavily } from './paid-services.ts';
import { searxng } from './searxng.ts';
import { wikipedia } from './wikipedia.ts';

/** In order of preference: it breaks ties between hits, and reserves are tried in it. */
export const BACKENDS: Backend[] = [searxng, brave, tavily, exa, serper, duckduckgo, wikipedia];
