import { type Kysely, sql } from 'kysely';

const tokens = sql`alter table calls add column tokens jsonb`;

// As before, but a settlement also stores its tokens.
const writeLedger = sql`create or replace function write_ledger(
  the_session text, the_fence integer, settlements json, reservations json
) returns json language plpgsql set enable_seqscan = off as $$
declare
  daily_lock constant bigint := hashtext('webhound daily spend');
  today constant date := (now() at time zone 'utc')::date;
  account record;
  entry record;
  held record;
  counts bigint;
  known text;
  call_id bigint;
  answers json[] := '{}';
begin
  select owner_id, fence, budget, spent, billed into strict account
    from sessions where id = the_session for no key update;

  -- A worker that was replaced still settles what it began: that money is spent.
  for entry in select * from json_to_recordset(settlements)
    as (id bigint, "keyHash" text, state text, cost bigint, billed bigint, provider text, result text, tokens jsonb)
  loop
    select cost, counted, (created_at at time zone 'utc')::date as day into held from calls
      where session_id = the_session and key_hash = entry."keyHash" and id = entry.id and state = 'reserved';
    continue when not found;
    -- A call with no known end may have been charged in full.
    counts := case when entry.state = 'uncertain' then held.counted else entry.billed end;
    update calls
      set state = entry.state, cost = entry.cost, billed = entry.billed, counted = counts,
        provider = entry.provider, result = entry.result, tokens = entry.tokens
      where session_id = the_session and key_hash = entry."keyHash" and id = entry.id;
    account.spent := account.spent - held.cost + entry.cost;
    account.billed := account.billed + entry.billed;
    if counts <> held.counted then
      perform pg_advisory_xact_lock(daily_lock);
      insert into daily_spend values (held.day, 0) on conflict do nothing;
      update daily_spend set counted = counted - held.counted + counts where day = held.day;
    end if;
  end loop;

  for entry in select * from json_to_recordset(reservations)
    as ("keyHash" text, kind text, phase text, "worstCase" bigint, "billedWorstCase" bigint, "dailyCap" bigint)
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
      if entry."billedWorstCase" > 0 then
        perform pg_advisory_xact_lock(daily_lock);
        insert into daily_spend values (today, 0) on conflict do nothing;
        update daily_spend set counted = counted + entry."billedWorstCase"
          where day = today and counted + entry."billedWorstCase" <= entry."dailyCap";
        if not found then
          answers := answers || json_build_object('outcome', 'capped', 'resetsOn', today + 1);
          continue;
        end if;
      end if;
      insert into calls (session_id, owner_id, key_hash, fence, kind, phase, cost, counted)
        values (
          the_session, account.owner_id, entry."keyHash", the_fence, entry.kind, entry.phase,
          entry."worstCase", entry."billedWorstCase"
        )
        returning id into call_id;
      account.spent := account.spent + entry."worstCase";
      answers := answers || json_build_object('outcome', 'reserved', 'id', call_id);
    end if;
  end loop;

  update sessions set spent = account.spent, billed = account.billed where id = the_session;
  return to_json(answers);
end $$`;

export async function up(db: Kysely<unknown>): Promise<void> {
  await tokens.execute(db);
  await writeLedger.execute(db);
}
