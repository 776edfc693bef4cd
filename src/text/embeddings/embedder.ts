import { messageOf, WebhoundError } from '../../errors.ts';
import type { Log } from '../../log.ts';
import type { Settings } from '../../settings.ts';
import { openAddress } from './address.ts';
import type { Source } from './contract.ts';
import { openLocal } from './local.ts';

const WATCHED = [
  'embeddings',
  'embeddingModel',
  'embeddingUrl',
  'embeddingKey',
  'hubUrl',
  'cacheFolder',
  'publicWeb',
  'httpProxy',
  'httpsProxy',
  'noProxy',
] satisfies (keyof Settings)[];

/** Follows `settings` as they change in place. It loads nothing and connects to nothing until it is asked to embed. */
export function createEmbedder(settings: Settings, log?: Log): Source {
  let latest: { setUp: string; source: Source } | undefined;

  function current(): Source {
    const setUp = JSON.stringify(WATCHED.map((key) => settings[key]));
    if (latest?.setUp !== setUp) {
      void latest?.source.close();
      latest = { setUp, source: openSource({ ...settings }, log) };
    }
    return latest.source;
  }

  return {
    model: () => current().model(),
    embed: (texts, use, options) => current().embed(texts, use, options),
    status: () => current().status(),
    close: async () => latest?.source.close(),
  };
}

function openSource(settings: Settings, log?: Log): Source {
  const { embeddingUrl, embeddingModel } = settings;
  try {
    if (embeddingUrl && embeddingModel) return openAddress(embeddingUrl, embeddingModel, settings);
    if (embeddingUrl) return none('WEBHOUND_EMBEDDING_URL is set, but WEBHOUND_EMBEDDING_MODEL names no model there.');
    return settings.embeddings ? openLocal(settings, log) : none('WEBHOUND_EMBEDDINGS is off.');
  } catch (error) {
    return none(error instanceof WebhoundError ? `${error.message} ${error.nextAction}` : messageOf(error));
  }
}

const none = (reason: string): Source => ({
  model: () => undefined,
  embed: async () => ({ ok: false, reason }),
  status: () => ({ model: undefined, reason }),
  close: async () => {},
});
