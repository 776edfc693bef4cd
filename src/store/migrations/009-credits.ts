import { type Kysely, sql } from 'kysely';

const statements = [
  sql`alter table users
    add column credit_limit bigint,
    add column charged_for_deleted bigint not null default 0,
    add column free_run_used boolean not null default false,
    add column default_budget bigint,
    add column default_product text,
    add column use_free_run boolean`,
  sql`alter table sessions add column free_credit bigint not null default 0`,
  // A trigger, so that no way of deleting a session gives back what it spent.
  sql`create function keep_charge() returns trigger language plpgsql as $$
  begin
    update users set charged_for_deleted = charged_for_deleted + greatest(0, old.spent - old.free_credit)
      where id = old.owner_id;
    return old;
  end $$`,
  sql`create trigger keep_charge after delete on sessions for each row execute function keep_charge()`,
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of statements) await statement.execute(db);
}
