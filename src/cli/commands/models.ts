import { createLogUpdate } from 'log-update';
import { WebhoundError } from '../../errors.ts';
import { readSettings, type Settings } from '../../settings.ts';
import { openLocal } from '../../text/embeddings/local.ts';
import { localModelOf } from '../../text/embeddings/model-folder.ts';
import { describeProgress, type PullProgress, pullModel } from '../../text/embeddings/pull.ts';
import { oneLine, print, tell } from '../terminal.ts';

/** It needs no server. One that is running finds the model by itself. */
export async function pull(): Promise<void> {
  const settings = readSettings();
  if (settings.embeddingUrl) return print('There is nothing to download: embeddings come from WEBHOUND_EMBEDDING_URL.');
  const model = localModelOf(settings);
  if (model.isFromHub) {
    const { show, clear } = createDisplay(`Downloading ${model.name}`);
    await pullModel(model, settings, { onProgress: show }).finally(clear);
  }
  if (settings.embeddings) await tryOut(settings);
  else tell('WEBHOUND_EMBEDDINGS is off, so the model will not be used.');
  print(model.isFromHub ? `${model.name} is in ${model.folder}` : `${model.folder} is in use, and needs no download.`);
}

async function tryOut(settings: Settings): Promise<void> {
  const local = openLocal(settings);
  const embedded = await local.embed(['Does it run?'], 'query').finally(local.close);
  if (!embedded.ok) throw new WebhoundError('MODEL_NOT_SET_UP', embedded.reason);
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
