import { type Kysely, sql } from 'kysely';

const calls = sql`create table calls (
  id bigint generated always as identity,
  session_id text not null references sessions on delete cascade,
  owner_id text not null references users on delete cascade,
  key_hash text not null,
  fence integer not null,
  kind text not null,
  phase text not null,
  state text not null default 'reserved',
  cost bigint not null check (cost >= 0),
  billed bigint not null default 0 check (billed between 0 and cost),
  provider text,
  result text,
  created_at timestamptz not null default now(),
  primary key (session_id, key_hash, id)
)`;

// The budget is enforced here, under the lock of the session's row. It is a function so that any number of
// calls take one round trip and one commit. Its plans are kept, so they must not be made for a table that is small.
const writeLedger = sql`create function write_ledger(the_session text, the_fence integer, settlements json, reservations json)
returns json language plpgsql set enable_seqscan = off as $$
declare
  account record;
  entry record;
  held bigint;
  known text;
  call_id bigint;
  answers json[] := '{}';
begin
  select owner_id, fence, budget, spent, billed into strict account
    from sessions where id = the_session for no key update;

  -- A worker that was replaced still settles what it began: that money is spent.
  for entry in select * from json_to_recordset(settlements)
    as (id bigint, "keyHash" text, state text, cost bigint, billed bigint, provider text, result text)
  loop
    select cost into held from calls
      where session_id = the_session and key_hash = entry."keyHash" and id = entry.id and state = 'reserved';
    continue when not found;
    update calls
      set state = entry.state, cost = entry.cost, billed = entry.billed, provider = entry.provider, result = entry.result
      where session_id = the_session and key_hash = entry."keyHash" and id = entry.id;
    account.spent := account.spent - held + entry.cost;
    account.billed := account.billed + entry.billed;
  end loop;

  for entry in select * from json_to_recordset(reservations)
    as ("keyHash" text, kind text, phase text, "worstCase" bigint)
  loop
    select result into known from calls
      where session_id = the_session and key_hash = entry."keyHash" and state = 'settled' order by id limit 1;
    if account.fence <> the_fence then
      answers := answers || json_build_object('outcome', 'fenced');
    elsif found then
      answers := answers || json_build_object('outcome', 'known', 'result', known);
    elsif account.spent + entry."worstCase" > account.budget then
      answers := answers || json_build_object('outcome', 'refused');
    else
      insert into calls (session_id, owner_id, key_hash, fence, kind, phase, cost)
        values (the_session, account.owner_id, entry."keyHash", the_fence, entry.kind, entry.phase, entry."worstCase")
        returning id into call_id;
      account.spent := account.spent + entry."worstCase";
      answers := answers || json_build_object('outcome', 'reserved', 'id', call_id);
    end if;
  end loop;

  update sessions set spent = account.spent, billed = account.billed where id = the_session;
  return to_json(answers);
end $$`;

export async function up(db: Kysely<unknown>): Promise<void> {
  await calls.execute(db);
  await writeLedger.execute(db);
}
