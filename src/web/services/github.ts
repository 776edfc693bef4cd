import { z } from 'zod';
import { SearchFailure } from '../search/backend.ts';
import { amount, askJson, hasStatus, type Query, type Service, type ServiceContext, text, texts } from './service.ts';

const Repository = z.object({
  full_name: z.string(),
  html_url: z.string(),
  description: text,
  stargazers_count: amount,
  language: text,
  topics: texts,
  pushed_at: text,
  archived: z.boolean().catch(false),
});
const Issue = z.object({
  title: z.string(),
  html_url: z.string(),
  state: text,
  body: text,
  repository_url: text,
  comments: amount,
  updated_at: text,
});
const Code = z.object({
  path: z.string(),
  html_url: z.string(),
  repository: z.object({ full_name: text }),
  text_matches: z.array(z.object({ fragment: text })).catch([]),
});
const NAMES_A_TYPE = /(^|\s)(is|type):(issue|pr|pull-request)\b/;

export const searchRepositories = (context: ServiceContext, query: Query) =>
  search(context, 'repositories', query, Repository);

/** GitHub rejects a query that does not choose between issues and pull requests. */
export const searchIssues = (context: ServiceContext, { query, ...rest }: Query) =>
  search(context, 'issues', { ...rest, query: NAMES_A_TYPE.test(query) ? query : `${query} is:issue` }, Issue);

export async function searchCode(context: ServiceContext, query: Query) {
  if (context.settings.githubToken) return search(context, 'code', query, Code);
  throw new SearchFailure(
    'misconfigured',
    'GitHub searches code only with a token. Run `webhound config set GITHUB_TOKEN`.',
  );
}

async function search<Item>(context: ServiceContext, kind: string, asked: Query, item: z.ZodType<Item>) {
  const token = context.settings.githubToken;
  const service: Service = {
    key: kind === 'code' ? 'GitHub code search' : 'GitHub',
    url: 'https://api.github.com',
    limits: {
      concurrency: 1,
      intervalMs: 0,
      allowance: { requests: token && kind !== 'code' ? 30 : 10, perMs: 60_000 },
    },
    throttlesWith: 403,
  };
  const request = {
    path: `/search/${kind}`,
    parameters: { q: asked.query, per_page: String(asked.count) },
    headers: { accept: 'application/vnd.github.text-match+json', ...(token && { authorization: `Bearer ${token}` }) },
    signal: asked.signal,
  };
  const shape = z.object({
    total_count: z.number(),
    incomplete_results: z.boolean().catch(false),
    items: z.array(item),
  });
  const answer = await askJson(context, service, request, shape).catch(explain);
  if (answer.incomplete_results && answer.items.length === 0)
    throw new SearchFailure('failed', 'GitHub ran out of time before it found anything.');
  return { total: answer.total_count, incomplete: answer.incomplete_results, items: answer.items };
}

function explain(error: unknown): never {
  if (hasStatus(error, 401))
    throw new SearchFailure('misconfigured', 'GitHub rejected the token. Run `webhound config set GITHUB_TOKEN`.');
  if (!hasStatus(error, 422)) throw error;
  const rules = 'It takes 256 characters and five operators at most, and only repositories and users that exist.';
  throw new SearchFailure('failed', `GitHub rejected the query (HTTP 422). ${rules}`);
}
