/** One logit for each passage, in order. Above 0, the model takes the passage for an answer. */
export type Reranked = { ok: true; model: string; scores: number[] } | { ok: false; reason: string };

/** A cross-encoder: it reads a query and a passage together, and says how well the passage answers. */
export interface Reranker {
  /** Throws only when the signal aborts. A pair's score does not depend on the other passages. */
  score(query: string, passages: readonly string[], options?: RerankOptions): Promise<Reranked>;
}

export interface RerankOptions {
  signal?: AbortSignal;
  /** Told how the download stands, while the first use waits for it. */
  onProgress?(message: string): void;
}
