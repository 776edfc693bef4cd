import { createHash } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { stemmer } from 'stemmer';
import { sendJson, serve } from './sites.ts';

const SMALL_WORDS = new Set(
  'a an and are as at be by do does for from how i in is it my of on or our that the to was we what which who with'.split(
    ' ',
  ),
);

/** Words of one line mean the same, so a test can find a text by meaning with none of its words. */
const SYNONYMS = [
  ['car', 'automobile', 'vehicle'],
  ['dog', 'puppy', 'canine'],
  ['doctor', 'physician'],
  ['buy', 'purchase'],
  ['price', 'cost'],
  ['prefer', 'like', 'favourite'],
  ['database', 'datastore'],
  ['deploy', 'release', 'ship'],
];

/**
 * An OpenAI-compatible embedding address. A text's vector is the sum of a fixed direction for each of its words, so
 * texts are as close as the meanings that they share, and each model name has directions of its own.
 * Set `fake.refuse = (texts) => ({ status, message })` to make it fail, and to undefined to mend it.
 */
export async function startFakeEmbeddings({ model = 'fake-embed', dimensions = 384, synonyms = [] } = {}) {
  const meanings = new Map([...SYNONYMS, ...synonyms].flatMap((line) => line.map((word) => [stemmer(word), line[0]])));

  function vectorOf(text, name) {
    const words = (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !SMALL_WORDS.has(word));
    const vector = new Array(dimensions).fill(0);
    for (const stem of words.length > 0 ? words.map(stemmer) : ['']) {
      const hash = createHash('shake256', { outputLength: dimensions }).update(`${name} ${meanings.get(stem) ?? stem}`);
      for (const [index, byte] of hash.digest().entries()) vector[index] += byte - 127.5;
    }
    return vector;
  }

  const server = await serve(async (request, response, url) => {
    if (url.pathname !== '/v1/embeddings') return response.writeHead(404).end();
    const body = await json(request);
    fake.requests.push({ ...body, authorization: request.headers.authorization });
    const refusal = await fake.refuse?.(body.input);
    if (refusal) return response.writeHead(refusal.status).end(JSON.stringify({ error: { message: refusal.message } }));
    sendJson(response, { data: body.input.map((text, index) => ({ index, embedding: vectorOf(text, body.model) })) });
  });
  const fake = {
    /** Settings for `startProduct`. */
    env: { WEBHOUND_EMBEDDING_URL: `${server.url}/v1`, WEBHOUND_EMBEDDING_MODEL: model },
    requests: [],
    refuse: undefined,
    close: server.close,
  };
  return fake;
}
