-- Counts the times that a run was resumed, so that a process that has lost the lock cannot write under the run again.
alter table layover.run add attempt integer not null default 0;

drop function layover.add_calls;

create function layover.add_calls(
  by_run integer, by_attempt integer, table_ids bigint[], row_ids bigint[], states text[], claims text[], lines text[])
returns setof bigint language plpgsql set plan_cache_mode = force_generic_plan as $$
begin
  return query
  insert into layover.call (run_id, table_id, row_id, state, claim, line)
  select r.id, u.*
  from (select id from layover.run where id = by_run and attempt = by_attempt and state = 'running' for share) r,
    unnest(table_ids, row_ids, states, claims, lines) u
  returning id;
end $$;

-- What a chunk's transaction changed in records that triggers keep up, such as the balance of a parent.
create table layover.side_effect (
  entry_id bigint not null references layover.journal on delete cascade,
  destination text not null,
  destination_table text not null,
  result_id text not null,
  -- JSON objects of the fields that changed.
  before text not null,
  after text not null
);

create index on layover.side_effect (destination, destination_table, result_id);
create index on layover.side_effect (entry_id);

-- The records that lookups with "on_miss: create" made, until an undo deletes them.
create table layover.lookup_record (
  id bigint generated always as identity primary key,
  run_id integer not null references layover.run,
  destination text not null,
  destination_table text not null,
  result_id text not null,
  held text not null,
  -- What the destination knows the transaction by; null once it is known to have committed.
  receipt text
);

-- Chunks that are being written and that post_insert has not finished with.
create table layover.pending_script (
  id bigint generated always as identity primary key,
  run_id integer not null references layover.run,
  table_id integer not null references layover.staged_table,
  -- The journal's last entry before the chunk was sent.
  last_entry bigint not null,
  -- JSON of what the script is to be given.
  chunk text not null
);
