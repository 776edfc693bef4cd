import { startPostgres } from '../support/postgres.ts';

export default async function setup() {
  const postgres = await startPostgres();
  process.env.TEST_DATABASE_URL = postgres.url;
  return postgres.close;
}
