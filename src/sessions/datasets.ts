import { type NormalizedSchema, normalizeSchema } from '../research/datasets/schema/schema.ts';
import type { TableRequest } from '../research/datasets/table.ts';
import type { DatasetRequest } from './contract.ts';

export type DatasetPlan = Omit<NormalizedSchema, 'schema'> & { table: TableRequest };

export function planDataset(request: DatasetRequest): DatasetPlan {
  const { schema, ...rest } = normalizeSchema(request.schema ?? {});
  const searchColumns = schema.columns.filter(({ isPrimary }) => isPrimary).map(({ name }) => name);
  return { ...rest, table: { schema, searchColumns, wantedRows: request.rows } };
}
