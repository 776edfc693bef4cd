import { PostgresDialect, PostgresQueryCompiler } from 'kysely';

/** Postgres refuses text with a NUL in it, which a PDF or a caller may send. Every parameter passes through here. */
export class TextSafeDialect extends PostgresDialect {
  override createQueryCompiler() {
    return new TextSafeCompiler();
  }
}

class TextSafeCompiler extends PostgresQueryCompiler {
  protected override addParameter(parameter: unknown): void {
    super.addParameter(withoutNul(parameter));
  }
}

function withoutNul(value: unknown): unknown {
  if (typeof value === 'string') return value.replaceAll('\0', '\uFFFD');
  return Array.isArray(value) ? value.map(withoutNul) : value;
}
