import { messageOf, WebhoundError } from '../../errors.ts';
import type { Log } from '../../log.ts';
import type { Settings } from '../../settings.ts';
import type { EmbedderStatus, Source } from './contract.ts';
import { localModelOf, missingFrom } from './model-folder.ts';
import { prefixFor } from './prefixes.ts';
import { describeProgress, type PullProgress, pullModel } from './pull.ts';
import { type ModelThread, startModelThread } from './thread.ts';

const RETRY_MS = { download: 5 * 60_000, load: 60_000 };
const PRIORITY = { query: 2, passage: 1, background: 0 };

interface Failure {
  reason: string;
  retryAt: number;
}

const isFresh = (failure: Failure | undefined): failure is Failure => Date.now() < (failure?.retryAt ?? 0);

/** A model that runs on this machine. Another process may pull it at any time, so its folder is looked at on each use. */
export function openLocal(settings: Settings, log?: Log): Source {
  const local = localModelOf(settings);
  const { name: model, folder, isFromHub } = local;
  const closing = new AbortController();
  let thread: ModelThread | undefined;
  let download: Promise<void> | undefined;
  let progress: PullProgress | undefined;
  let failedDownload: Failure | undefined;
  let failedLoad: Failure | undefined;

  function whyAbsent(missing: string): EmbedderStatus & { reason: string } {
    if (!isFromHub) return { model: undefined, reason: `The folder in WEBHOUND_EMBEDDING_MODEL has no ${missing}.` };
    if (!settings.publicWeb) {
      const reason = `${model} has not been downloaded, as WEBHOUND_PUBLIC_WEB is off. Run \`webhound models pull\`.`;
      return { model: undefined, reason };
    }
    if (download)
      return { model, reason: `${model} is being downloaded${progress ? `: ${describeProgress(progress)}` : ''}.` };
    const planned = `${model} will be downloaded on first use, or by \`webhound models pull\`.`;
    return { model, reason: failedDownload?.reason ?? planned };
  }

  function status(): EmbedderStatus {
    const missing = missingFrom(folder);
    return missing ? whyAbsent(missing) : { model, reason: failedLoad?.reason };
  }

  async function pull(): Promise<void> {
    log?.info({ model, folder }, 'Downloading the embedding model');
    try {
      await pullModel(local, settings, { signal: closing.signal, onProgress: (latest) => (progress = latest) });
      failedDownload = undefined;
      log?.info({ model }, 'Downloaded the embedding model');
    } catch (error) {
      const reason = error instanceof WebhoundError ? `${error.message} ${error.nextAction}` : messageOf(error);
      failedDownload = { reason, retryAt: Date.now() + RETRY_MS.download };
      if (!closing.signal.aborted) log?.warn(reason);
    }
    download = undefined;
    progress = undefined;
  }

  async function stopThread(): Promise<void> {
    const stopping = thread;
    thread = undefined;
    await stopping?.close();
  }

  return {
    model: () => status().model,
    status,
    async embed(texts, use, { background, signal } = {}) {
      if (closing.signal.aborted) return { ok: false, reason: `${model} is no longer in use.` };
      const missing = missingFrom(folder);
      if (missing) {
        if (isFromHub && settings.publicWeb && !isFresh(failedDownload)) download ??= pull();
        return { ok: false, reason: whyAbsent(missing).reason };
      }
      if (isFresh(failedLoad)) return { ok: false, reason: failedLoad.reason };
      try {
        thread ??= startModelThread(local);
        const prefixed = texts.map((text) => prefixFor(model, use) + text);
        const vectors = await thread.embed(prefixed, PRIORITY[background ? 'background' : use], signal);
        failedLoad = undefined;
        return { ok: true, model, vectors };
      } catch (error) {
        if (signal?.aborted || closing.signal.aborted) return { ok: false, reason: 'Embedding was stopped.' };
        const repair = isFromHub ? ' `webhound models pull` repairs damaged files.' : '';
        const reason = `${model} could not be run: ${messageOf(error).replace(/\.$/, '')}.${repair}`;
        // The first failure is the cause: it ends the thread under the other callers.
        if (!isFresh(failedLoad)) failedLoad = { reason, retryAt: Date.now() + RETRY_MS.load };
        await stopThread();
        return { ok: false, reason: failedLoad?.reason ?? reason };
      }
    },
    async close() {
      closing.abort();
      await Promise.all([download, stopThread()]);
    },
  };
}
