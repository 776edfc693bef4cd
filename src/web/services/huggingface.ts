import { z } from 'zod';
import { amount, askJson, type Query, type Service, type ServiceContext, text, texts } from './service.ts';

const WINDOW_MS = 300_000;
const HUGGING_FACE: Service = {
  key: 'Hugging Face',
  url: 'https://huggingface.co',
  limits: { concurrency: 2, intervalMs: 0, allowance: { requests: 500, perMs: WINDOW_MS } },
  restMs: WINDOW_MS,
};

const Answer = z.array(
  z.object({ id: z.string(), downloads: amount, likes: amount, tags: texts, pipeline_tag: text, createdAt: text }),
);

export interface HubQuery extends Query {
  kind: 'model' | 'dataset';
  /** A task, such as text-generation. */
  pipeline?: string;
}

/** The Hub matches names only. The most downloaded come first. */
export async function searchHub(context: ServiceContext, { query, count, kind, pipeline, signal }: HubQuery) {
  const parameters: Record<string, string> = { search: query, limit: String(count), sort: 'downloads' };
  if (pipeline && kind === 'model') parameters.pipeline_tag = pipeline;
  if (pipeline && kind === 'dataset') parameters.filter = `task_categories:${pipeline}`;
  const items = await askJson(context, HUGGING_FACE, { path: `/api/${kind}s`, parameters, signal }, Answer);
  return items.map((item) => ({
    ...item,
    url: `${HUGGING_FACE.url}/${kind === 'dataset' ? 'datasets/' : ''}${item.id}`,
  }));
}
