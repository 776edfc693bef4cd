import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { WebhoundError } from '../../errors.ts';
import type { Settings } from '../../settings.ts';

export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';

export const TOKENIZER = 'tokenizer.json';
export const TOKENIZER_CONFIG = 'tokenizer_config.json';
export const POOLING_CONFIG = '1_Pooling/config.json';
/** The first that a model has is used. */
export const WEIGHTS = ['onnx/model_quantized.onnx', 'model_quantized.onnx', 'onnx/model.onnx', 'model.onnx'];

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

export interface LocalModel {
  name: string;
  folder: string;
  /** Otherwise the folder is the user's own, and is never written to. */
  isFromHub: boolean;
}

export const downloadsFolder = ({ cacheFolder }: Settings): string => join(cacheFolder, 'embedding-models');

export function localModelOf(settings: Settings): LocalModel {
  const name = settings.embeddingModel ?? DEFAULT_MODEL;
  if (isAbsolute(name)) return { name, folder: name, isFromHub: false };
  if (HUB_NAME.test(name)) {
    return { name, folder: join(downloadsFolder(settings), name.replace('/', '--')), isFromHub: true };
  }
  throw new WebhoundError(
    'INVALID_SETTING',
    `WEBHOUND_EMBEDDING_MODEL must be a name on Hugging Face such as ${DEFAULT_MODEL}, or the full path of a folder.`,
    { nextAction: 'For a model on a server, set WEBHOUND_EMBEDDING_URL too.' },
  );
}

/** The first file that a model needs and does not have. */
export function missingFile(has: (path: string) => boolean): string | undefined {
  return WEIGHTS.some(has) ? [TOKENIZER, TOKENIZER_CONFIG].find((path) => !has(path)) : 'onnx/model.onnx';
}

export const missingFrom = (folder: string): string | undefined =>
  missingFile((path) => existsSync(join(folder, path)));
