import { sql } from 'kysely';
import type { Database } from '../store/store.ts';
import { termsOf } from '../text/index-terms.ts';
import { detectLanguage } from '../text/language.ts';
import { findNames } from '../text/names.ts';
import { squeeze } from '../text/words.ts';

/** With fewer terms left, the names are what the query means. */
const FEWEST_TERMS = 2;

/**
 * What a hybrid search embeds: the query without the names that its keywords find. A name outweighs the rest of a
 * vector, so that "When did Dana move the queue?" is closest to whatever mentions Dana.
 */
export async function gistOf(db: Database, ownerId: string, query: string): Promise<string> {
  const language = detectLanguage(query);
  // Every German noun has a capital.
  const names = language === 'de' ? [] : findNames(query, language);
  if (names.length === 0) return query;
  const { rows } = await sql<{ term: string }>`
    select term from unnest(${names.flatMap(({ text }) => termsOf(text))}::text[]) as term, lateral (
      select from memory_terms where counts ? term and owner_id = ${ownerId} limit 1
    ) as holder`.execute(db);
  const indexed = new Set(rows.map(({ term }) => term));

  const gist = names
    .filter(({ text }) => termsOf(text).every((term) => indexed.has(term)))
    .reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end).replace(/^['’]s\b/, ''), query);
  return termsOf(gist).length >= FEWEST_TERMS ? squeeze(gist) : query;
}
