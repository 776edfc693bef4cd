import { createLogUpdate } from 'log-update';
import { WebhoundError } from '../../errors.ts';
import { openLocal } from '../../models/embeddings/local.ts';
import { explainError } from '../../models/local/download.ts';
import { chooseModel, type DEFAULT_MODELS, type LocalModel } from '../../models/local/model-folder.ts';
import { describeProgress, type PullProgress, pullModel } from '../../models/local/pull.ts';
import { createReranker } from '../../models/local/reranker.ts';
import { readSettings, type Settings } from '../../settings.ts';
import { oneLine, print, tell } from '../terminal.ts';

type ModelKey = keyof typeof DEFAULT_MODELS;

const TRY_OUT = {
  rerankModel(settings: Settings) {
    const reranker = createReranker(settings);
    return reranker.score('Does it run?', ['It runs.']).finally(reranker.close);
  },
  embeddingModel(settings: Settings) {
    const embedder = openLocal(settings);
    return embedder.embed(['Does it run?'], 'query').finally(embedder.close);
  },
};

/** It needs no server. One that is running finds the models by itself. */
export async function pull(): Promise<void> {
  const settings = readSettings();
  if (!settings.localModels) {
    throw new WebhoundError('MODEL_NOT_SET_UP', 'WEBHOUND_LOCAL_MODELS is off, so nothing was downloaded.', {
      nextAction: 'Run `webhound config set WEBHOUND_LOCAL_MODELS on`, and try again.',
    });
  }
  const keys: ModelKey[] = settings.embeddingUrl ? ['rerankModel'] : ['rerankModel', 'embeddingModel'];
  // A model that fails does not keep the other from being downloaded.
  for (const key of keys) {
    try {
      const { name, folder, isFromHub } = await provideModel(settings, key);
      print(isFromHub ? `${name} is in ${folder}` : `${folder} is in use, and needs no download.`);
    } catch (error) {
      tell(explainError(error));
      process.exitCode = 1;
    }
  }
}

/** Downloads what is missing or damaged, with progress, and runs the model once. */
export async function provideModel(settings: Settings, key: ModelKey): Promise<LocalModel> {
  const model = chooseModel(settings, key);
  if (model.isFromHub) {
    const { show, clear } = createDisplay(`Downloading ${model.name}`);
    await pullModel(model, settings, { onProgress: show }).finally(clear);
  }
  if (key === 'embeddingModel' && !settings.embeddings) {
    tell(`WEBHOUND_EMBEDDINGS is off, so ${model.name} will not be used.`);
    return model;
  }
  const tried = await TRY_OUT[key](settings);
  if (!tried.ok) throw new Error(tried.reason);
  return model;
}

/** One line that changes on a terminal, and a line for each quarter elsewhere. */
function createDisplay(heading: string) {
  const draw = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  let lastQuarter = -1;
  return {
    show(progress: PullProgress) {
      const line = oneLine(`${heading}: ${describeProgress(progress)}`);
      const quarter = Math.floor((4 * progress.doneBytes) / progress.totalBytes);
      if (draw) draw(line);
      else if (quarter > lastQuarter) tell(line);
      lastQuarter = quarter;
    },
    clear: () => draw?.clear(),
  };
}
