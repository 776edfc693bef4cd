import type { Database } from '../store/store.ts';
import { keywordPatterns } from '../text/keywords.ts';
import { fold, squeeze } from '../text/words.ts';
import type { SearchScope } from './contract.ts';
import { matchingSessions, readSession } from './status.ts';

/** Reports are read a few at a time, so that a long history is never in memory at once. */
const BATCH = 50;
const WEIGHTS = { title: 3, prompt: 2, report: 1 };
const FIELDS = ['title', 'prompt', 'report'] as const;
type Texts = Record<(typeof FIELDS)[number], string>;

export type SearchResults = Awaited<ReturnType<typeof searchSessions>>;

/** A session whose title is the query comes first, then those with most of its words, then the newest. */
export async function searchSessions(
  db: Database,
  ownerId: string,
  query: string,
  limit: number,
  { page = 1, ...filters }: SearchScope = {},
) {
  const patterns = keywordPatterns(query);
  const matches = [];
  for await (const { id, createdAt, texts } of textsOf(matchingSessions(db, ownerId, filters))) {
    const isTitle = squeeze(fold(texts.title)) === squeeze(fold(query));
    const match = matchOf(texts, patterns);
    if (isTitle || match.words > 0) matches.push({ id, createdAt, isTitle, ...match });
  }
  matches.sort(
    (a, b) => +b.isTitle - +a.isTitle || b.words - a.words || b.weight - a.weight || +b.createdAt - +a.createdAt,
  );
  const best = matches.slice((page - 1) * limit, page * limit).map(async ({ id, isTitle, matchedIn, excerpt }) => ({
    session: await readSession(db, ownerId, id),
    isTitle,
    matchedIn,
    excerpt,
  }));
  return { found: await Promise.all(best), total: matches.length };
}

function matchOf(texts: Texts, patterns: RegExp[]) {
  const hits = FIELDS.map((field) => ({ field, found: foundIn(texts[field], patterns) })).filter(
    ({ found }) => found.length > 0,
  );
  return {
    words: new Set(hits.flatMap(({ found }) => found)).size,
    weight: hits.reduce((sum, { field, found }) => sum + WEIGHTS[field] * found.length, 0),
    matchedIn: hits.map(({ field }) => field),
    excerpt: bestLine(texts[hits.at(-1)?.field ?? 'prompt'], patterns),
  };
}

function foundIn(text: string, patterns: RegExp[]): RegExp[] {
  const folded = fold(text);
  return patterns.filter((pattern) => pattern.test(folded));
}

function bestLine(text: string, patterns: RegExp[]): string {
  const lines = text.split('\n').map((line) => ({ line, words: foundIn(line, patterns).length }));
  return squeeze(lines.reduce((best, next) => (next.words > best.words ? next : best)).line);
}

type Matching = ReturnType<typeof matchingSessions>;

async function* textsOf(sessions: Matching) {
  for (let after: string | undefined = ''; after !== undefined; ) {
    const rows = await batchAfter(sessions, after);
    for (const { id, created_at, brief, report } of rows)
      yield { id, createdAt: created_at, texts: { title: brief.title, prompt: brief.prompt, report: report ?? '' } };
    after = rows[BATCH - 1]?.id;
  }
}

const batchAfter = (sessions: Matching, after: string) =>
  sessions
    .select(({ selectFrom }) => [
      'id',
      'brief',
      'created_at',
      selectFrom('documents')
        .select('markdown')
        .whereRef('session_id', '=', 'sessions.id')
        .where('documents.kind', '=', 'output')
        .orderBy('documents.step', 'desc')
        .limit(1)
        .as('report'),
    ])
    .where('id', '>', after)
    .orderBy('id')
    .limit(BATCH)
    .execute();
