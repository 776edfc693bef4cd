import type { Use } from './contract.ts';

/** What some families of models were trained to find before a text. Without it they rank worse. */
const PREFIXES: [name: RegExp, Record<Use, string>][] = [
  [/\be5-(small|base|large)(?!.*instruct)/i, { query: 'query: ', passage: 'passage: ' }],
  [/nomic-embed-text/i, { query: 'search_query: ', passage: 'search_document: ' }],
  [
    /bge-(small|base|large)-en|mxbai-embed-large/i,
    { query: 'Represent this sentence for searching relevant passages: ', passage: '' },
  ],
];

export const prefixFor = (model: string, use: Use): string =>
  PREFIXES.find(([name]) => name.test(model))?.[1][use] ?? '';
