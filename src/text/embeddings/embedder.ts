import { messageOf } from '../../errors.ts';
import type { Settings } from '../../settings.ts';
import { openAddress } from './address.ts';
import type { Source } from './contract.ts';

const WATCHED = [
  'embeddings',
  'embeddingModel',
  'embeddingUrl',
  'embeddingKey',
  'publicWeb',
  'httpProxy',
  'httpsProxy',
  'noProxy',
] satisfies (keyof Settings)[];

/** Follows `settings` as they change in place. It loads nothing and connects to nothing until it is asked to embed. */
export function createEmbedder(settings: Settings): Source {
  let latest: { setUp: string; source: Source } | undefined;

  function current(): Source {
    const setUp = JSON.stringify(WATCHED.map((key) => settings[key]));
    if (latest?.setUp !== setUp) {
      void latest?.source.close();
      latest = { setUp, source: openSource({ ...settings }) };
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

function openSource(settings: Settings): Source {
  const { embeddingUrl, embeddingModel } = settings;
  try {
    if (embeddingUrl && embeddingModel) return openAddress(embeddingUrl, embeddingModel, settings);
    if (embeddingUrl) return none('WEBHOUND_EMBEDDING_URL is set, but WEBHOUND_EMBEDDING_MODEL names no model there.');
    return none('WEBHOUND_EMBEDDINGS is off.');
  } catch (error) {
    return none(messageOf(error));
  }
}

const none = (reason: string): Source => ({
  model: () => undefined,
  embed: async () => ({ ok: false, reason }),
  status: () => ({ model: undefined, reason }),
  close: async () => {},
});
