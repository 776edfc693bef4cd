import { type RawBuilder, sql } from 'kysely';

/** A table with vectors has the columns `embedding vector` and `embedding_model text`, and an index on the latter. */
export interface VectorColumns {
  embedding: string | null;
  embedding_model: string | null;
}

/** A vector as pgvector reads it. Nine digits hold all of a 32-bit number. */
export const vectorText = (vector: Float32Array): string => `[${Array.from(vector, (it) => it.toPrecision(9))}]`;

/** The cosine of a row's vector and this one. Null where the row has none, or that of another model. */
export function similarityTo(vector: Float32Array, model: string, table?: string): RawBuilder<number | null> {
  const column = (name: keyof VectorColumns) => sql.ref(table ? `${table}.${name}` : name);
  return sql`(case when ${column('embedding_model')} = ${model} and vector_dims(${column('embedding')}) = ${vector.length}
    then -(${column('embedding')} <#> ${vectorText(vector)}::vector) end)`;
}
