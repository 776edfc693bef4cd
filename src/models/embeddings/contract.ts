/** Some models embed a question and the text that answers it differently. */
export type Use = 'query' | 'passage';

/** One vector of length 1 for each text, in order. Compare them only with vectors of the same `model`. */
export interface Vectors {
  ok: true;
  model: string;
  vectors: Float32Array[];
}

export interface NoVectors {
  ok: false;
  /** Whole sentences, for the user. */
  reason: string;
  /** The model works, but not on one of these texts. */
  textRefused?: boolean;
}

export type Embedded = Vectors | NoVectors;

export interface EmbedderStatus {
  model: string | undefined;
  /** Why there are no vectors at present, if that is known. */
  reason?: string;
}

export interface EmbedOptions {
  /** Nobody waits for it: it may take long, and other calls go first. */
  background?: boolean;
  signal?: AbortSignal;
}

export interface Embedder {
  /** The name that vectors are stored under, also while the model is still on its way. */
  model(): string | undefined;
  /** Never throws, and never waits for a download. Call it outside any transaction. */
  embed(texts: readonly string[], use: Use, options?: EmbedOptions): Promise<Embedded>;
  status(): EmbedderStatus;
}

/** An embedder for one state of the settings. */
export interface Source extends Embedder {
  close(): Promise<void>;
}
