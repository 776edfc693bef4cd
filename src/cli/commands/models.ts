import { createLogUpdate } from 'log-update';
import { WebhoundError } from '../../errors.ts';
import { openLocal } from '../../models/embeddings/local.ts';
import { explainError } from '../../models/local/download.ts';
import { chooseModel, type LocalModel, missingFrom } from '../../models/local/model-folder.ts';
import { describeProgress, type PullProgress, pullModel } from '../../models/local/pull.ts';
import { createReranker, describeRanker } from '../../models/local/reranker.ts';
import type { ModelStatus } from '../../models/local/runner.ts';
import { readSettings, type Settings } from '../../settings.ts';
import { oneLine, print, tell } from '../terminal.ts';

/** It needs no server. One that is running finds the models by itself. */
export async function pull(): Promise<void> {
  const settings = readSettings();
  if (!settings.localModels) {
    throw new WebhoundError('MODEL_NOT_SET_UP', 'WEBHOUND_LOCAL_MODELS is off, so nothing was downloaded.', {
      nextAction: 'Run `webhound config set WEBHOUND_LOCAL_MODELS on`, and try again.',
    });
  }
  // A model that fails does not keep the other from being downloaded.
  for (const pullOne of settings.embeddingUrl ? [pullReranker] : [pullReranker, pullEmbedder]) {
    try {
      const { name, folder, isFromHub } = await pullOne(settings);
      print(isFromHub ? `${name} is in ${folder}` : `${folder} is in use, and needs no download.`);
    } catch (error) {
      tell(explainError(error));
      process.exitCode = 1;
    }
  }
}

async function pullReranker(settings: Settings): Promise<LocalModel> {
  const model = chooseModel(settings, 'rerankModel');
  await download(model, settings);
  const { reason } = await tryReranker(settings);
  if (reason) throw new Error(reason);
  return model;
}

async function pullEmbedder(settings: Settings): Promise<LocalModel> {
  const model = chooseModel(settings, 'embeddingModel');
  await download(model, settings);
  if (!settings.embeddings) {
    tell(`WEBHOUND_EMBEDDINGS is off, so ${model.name} will not be used.`);
    return model;
  }
  const embedder = openLocal(settings);
  const embedded = await embedder.embed(['Does it run?'], 'query').finally(embedder.close);
  if (!embedded.ok) throw new Error(embedded.reason);
  return model;
}

/** For `setup`: downloads the reranker if it is missing, and says what will rank. Research works without it. */
export async function provideRanker(settings: Settings): Promise<string> {
  let status: ModelStatus;
  try {
    if (settings.localModels && settings.publicWeb) {
      const model = chooseModel(settings, 'rerankModel');
      if (missingFrom(model.folder)) await download(model, settings);
    }
    status = await tryReranker(settings);
  } catch (error) {
    status = { model: undefined, reason: explainError(error) };
  }
  return status.reason ? `${describeRanker(status)}. ${status.reason}` : describeRanker(status);
}

async function tryReranker(settings: Settings): Promise<ModelStatus> {
  const reranker = createReranker(settings);
  await reranker.score('Does it run?', ['It runs.']).finally(reranker.close);
  return reranker.status();
}

async function download(model: LocalModel, settings: Settings): Promise<void> {
  if (!model.isFromHub) return;
  const { show, clear } = createDisplay(`Downloading ${model.name}`);
  await pullModel(model, settings, { onProgress: show }).finally(clear);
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
