import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { type LocalModel, POOLING_CONFIG, TOKENIZER, TOKENIZER_CONFIG, WEIGHTS } from './model-folder.ts';
import { unit } from './unit.ts';

/** Small models were trained on no more, and the time grows with the length. */
const MOST_TOKENS = 256;
/** These put a text's meaning in their first token, and their ONNX copies do not say so. */
const POOLED_BY_FIRST_TOKEN = /bge-|mxbai-embed|arctic-embed/i;

env.wasm.numThreads = 1;
env.logLevel = 'fatal';

async function load({ name, folder }: LocalModel) {
  const has = (path: string) => existsSync(join(folder, path));
  const json = (path: string) => JSON.parse(readFileSync(join(folder, path), 'utf8'));
  const config = json(TOKENIZER_CONFIG);
  return {
    tokenizer: new Tokenizer(json(TOKENIZER), config),
    session: await InferenceSession.create(readFileSync(join(folder, WEIGHTS.find(has) ?? ''))),
    mostTokens: Math.min(MOST_TOKENS, config.model_max_length ?? MOST_TOKENS),
    usesFirstToken: has(POOLING_CONFIG)
      ? json(POOLING_CONFIG).pooling_mode_cls_token
      : POOLED_BY_FIRST_TOKEN.test(name),
  };
}

let loading: ReturnType<typeof load> | undefined;

/** One text at a time: in a batch, a quantised model gives a text a vector that depends on the others. */
export default async function embed({ model, text }: { model: LocalModel; text: string }): Promise<Float32Array> {
  loading ??= load(model);
  const { tokenizer, session, mostTokens, usesFirstToken } = await loading;
  const { ids } = tokenizer.encode(text);
  // The token that ends a text stays.
  if (ids.length > mostTokens) ids.splice(mostTokens - 1, ids.length - mostTokens);
  const inputs: Record<string, number[]> = { input_ids: ids, attention_mask: ids.map(() => 1) };
  const tensorFor = (name: string) =>
    new Tensor('int64', BigInt64Array.from(inputs[name] ?? ids.map(() => 0), BigInt), [1, ids.length]);
  const outputs = await session.run(Object.fromEntries(session.inputNames.map((name) => [name, tensorFor(name)])));

  const output = outputs.sentence_embedding ?? outputs.last_hidden_state ?? outputs.token_embeddings;
  const vector =
    output?.data instanceof Float32Array && unit(pool(output.data, output.dims.at(-1) ?? 0, usesFirstToken));
  if (!vector) throw new Error('it gives no embedding');
  return vector;
}

function pool(tokens: Float32Array, width: number, usesFirstToken: boolean): Float32Array {
  const sum = tokens.slice(0, width);
  if (usesFirstToken) return sum;
  for (let at = width; at < tokens.length; at++) sum[at % width] = (sum[at % width] ?? 0) + (tokens[at] ?? 0);
  return sum;
}
