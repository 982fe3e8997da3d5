-- Layover's own records. docs/architecture.md explains how they work together.

create schema if not exists stage;
create schema if not exists original;

-- Any SQL client that signs in as this user finds the staged tables by their bare names.
do $$
begin
  execute format('alter role current_user in database %I set search_path = stage, public', current_database());
end $$;

-- The type of a SQLite column that holds several kinds of value: docs/sqlite.md has their spelling.
create domain layover.mixed as text;

-- The server whose transaction ids the staged rows' stamps are. A dump may be loaded into another.
create table layover.home (system_identifier bigint not null);
insert into layover.home select system_identifier from pg_control_system();

create table layover.staged_table (
  id integer generated always as identity primary key,
  name text not null unique,
  -- The source's own names, types, key and foreign keys.
  shape jsonb not null,
  -- The data columns that its stage table was made with, in order.
  first_columns text[] not null,
  rows_read bigint not null check (rows_read >= 0),
  -- Where it was last read from, which it must never be restored into.
  source_addresses text[] not null default '{}',
  -- The batches that an unfinished restore and an unfinished tweak had.
  open_batch integer,
  open_tweak_batch integer,
  -- The destination table that this table's results belong to.
  destination_identity text,
  -- The results up to this journal entry were accepted as that table's by the user, and are not looked for.
  vouched_entry bigint not null default 0
);

-- What a backup has read and not yet staged. Each has its rows in the table layover.intake_ID.
create table layover.intake (
  id bigint generated always as identity primary key,
  table_name text not null,
  source text not null,
  -- What has to be the same for a later backup to keep the rows; null if none may.
  fingerprint text,
  started_at timestamptz not null default now(),
  -- Set once the last row is in.
  rows_read bigint
);

create table layover.run (
  id integer generated always as identity primary key,
  command text not null,
  state text not null default 'running' check (state in ('running', 'done', 'stopped', 'refused')),
  started_at timestamptz not null default now(),
  finished_at timestamptz,
  message text,
  -- For an undo, the run that it takes back.
  undoes integer references layover.run,
  -- What the run did to how many rows, but for what its journal entries say.
  tally jsonb not null default '{}',
  -- The procedure that it is a run of.
  procedure text
);

-- Up to when a table has been read under a filter that uses LAST_EXECUTION_TIMESTAMP. The filter is a digest.
create table layover.coverage (
  table_name text not null,
  filter text not null,
  up_to timestamptz not null,
  -- How many of the source's columns the rows were read with.
  columns integer not null,
  primary key (table_name, filter)
);

-- The steps of a procedure's run. Number 0 holds the variables that it started with.
create table layover.run_step (
  run_id integer not null references layover.run,
  number text not null,
  label text not null,
  action text not null,
  state text not null default 'running' check (state in ('running', 'done', 'failed')),
  started_at timestamptz not null default now(),
  finished_at timestamptz,
  message text,
  -- As the step left them or, until it is done, found them.
  variables json,
  primary key (run_id, number)
);

-- What scripts printed and rules found.
create table layover.run_log (
  id bigint generated always as identity primary key,
  run_id integer not null references layover.run,
  step text not null,
  line text not null
);

create index on layover.run_log (run_id);

-- One entry for each chunk. It is committed here before the chunk is committed in the destination.
create table layover.journal (
  id bigint generated always as identity primary key,
  run_id integer not null references layover.run,
  table_id integer not null references layover.staged_table,
  action text not null check (action in ('create', 'update', 'delete', 'undo')),
  -- open: the destination may or may not have committed. committed: it has.
  -- recorded: the results are in the staged table. archived: a reset took them out again.
  state text not null check (state in ('open', 'committed', 'recorded', 'archived')),
  written_at timestamptz not null default now(),
  destination text not null,
  destination_table text not null,
  receipt text not null,
  -- For an undo, the entry that it takes back.
  undoes bigint,
  reference_code text,
  mapping text not null,
  fields text[] not null,
  columns text[] not null,
  tally jsonb not null,
  -- Where this is set, held has only the references and computed values of each record, and this SQL composes the rest.
  echo text,
  -- The rest are lists with one item for each row; a list of nothing but nulls is null.
  row_ids bigint[] not null,
  verbs text[] not null check (cardinality(verbs) = cardinality(row_ids)),
  -- The result_id that the row had, and the one that it has afterwards.
  targets text[],
  result_ids text[],
  -- A line of COPY text: the value of each field, then what each was computed from.
  -- Null where the row was sent as it was backed up: its original then says the same.
  sent text[],
  -- The record as Layover left it, without what others have changed in it since it was created.
  held text[],
  -- The whole record before and after an update.
  before text[],
  after text[],
  -- What held was before, where the update overwrote an edit of someone else's to settle a conflict.
  overwritten text[],
  codes text[],
  subjects text[],
  details text[],
  -- A JSON array of the fields that are in conflict with the destination afterwards.
  disputes text[]
);

create index on layover.journal (undoes) where undoes is not null;

create index on layover.journal (state) where state in ('open', 'committed');
create index on layover.journal (run_id, table_id);
create index on layover.journal (table_id) where tally -> 'collapsed' is not null;

-- Compressing these would cost the restore more time than writing them does.
alter table layover.journal
  alter row_ids set storage external,
  alter verbs set storage external,
  alter result_ids set storage external,
  alter sent set storage external,
  alter held set storage external;

-- Where a destination has no transactions, a row is noted here before its call goes out, and goes into the journal afterwards.
create table layover.call (
  id bigint generated always as identity primary key,
  run_id integer not null,
  table_id integer not null,
  row_id bigint not null,
  -- open: the call may or may not have taken effect. answered: line has its result.
  -- doubted: a copy of an open one whose row is in doubt, so that its record can be looked for again.
  state text not null check (state in ('open', 'answered', 'doubted')),
  written_at timestamptz not null default now(),
  -- For a creation, JSON by which its connector finds the record.
  claim text,
  -- JSON of the row's part of a journal entry.
  line text not null
);

-- These two run for every call, and as functions they are planned only once.
-- As for the journal, a run that has lost its lock can add nothing.
create function layover.add_calls(by_run integer, table_ids bigint[], row_ids bigint[], states text[], claims text[], lines text[])
returns setof bigint language plpgsql set plan_cache_mode = force_generic_plan as $$
begin
  return query
  insert into layover.call (run_id, table_id, row_id, state, claim, line)
  select r.id, u.* from (select id from layover.run where id = by_run and state = 'running' for share) r, unnest(table_ids, row_ids, states, claims, lines) u
  returning id;
end $$;

-- An answer need not be durable: an open line is settled again.
create function layover.answer_calls(ids bigint[], lines text[], doubted bigint[]) returns boolean
language plpgsql set plan_cache_mode = force_generic_plan set enable_seqscan = off as $$
begin
  if cardinality(doubted) > 0 then
    insert into layover.call (run_id, table_id, row_id, state, claim, line, written_at)
    select run_id, table_id, row_id, 'doubted', claim, line, written_at from layover.call where state = 'open' and id = any (doubted);
  end if;
  for i in 1 .. cardinality(ids) loop
    update layover.call set state = 'answered', claim = null, line = lines[i] where id = ids[i] and state <> 'answered';
  end loop;
  return set_config('synchronous_commit', 'off', true) = 'off';
end $$;

-- Rows deleted from a staged table, as they were.
create table layover.deleted_row (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  data json not null,
  primary key (table_id, row_id)
);

-- Rows as they were when someone typed their result_id, and their records as Layover first saw them.
create table layover.hand_link (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  data json not null,
  held json,
  primary key (table_id, row_id)
);

-- Rows of schema original as they were first backed up, where a later backup has changed them.
create table layover.first_version (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  data json not null,
  primary key (table_id, row_id)
);

-- Fields in dispute. With the source, name is a staged column; with the destination, a column there.
-- A new row of a table with no key that may be a correction of an old one is 'held', with no name.
create table layover.conflict (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  side text not null check (side in ('source', 'destination', 'held')),
  name text not null,
  -- Decided, and waiting for the tweak that sends the staged value or leaves the destination's.
  settled text check (settled in ('send', 'leave')),
  primary key (table_id, row_id, side, name)
);

-- The rows that the playbook adds, by the key that it gives them.
create table layover.playbook_row (
  table_id integer not null references layover.staged_table,
  key text not null,
  row_id bigint not null,
  primary key (table_id, key)
);

-- Rows that the playbook has deleted or stopped adding, as it last made them, if it ever did.
create table layover.playbook_absent (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  data json,
  primary key (table_id, row_id)
);

-- The views and functions that the playbook has put into schema stage.
create table layover.playbook_object (
  position integer primary key,
  kind text not null,
  name text not null
);

-- The rows that the last check found, by the number of their cause. A blocked row waits for one that has that cause.
create table layover.finding (
  cause integer not null,
  table_name text not null,
  row_id bigint not null,
  blocked boolean not null
);

-- What the last verification of each table found, as JSON, and the journal's last entry when it began.
create table layover.verification (
  table_id integer primary key references layover.staged_table,
  made_at timestamptz not null,
  last_entry bigint not null,
  findings text not null
);

-- What a reset cleared.
create table layover.archived_result (
  run_id integer not null references layover.run,
  table_name text not null,
  row_id bigint not null,
  batch_number integer,
  result_id text,
  result_referencecode text,
  result_action text,
  status_referencecode text,
  status_subject text
);

create function layover.state_of(
  code text, row_exclusion text, row_merged_into bigint, row_gone timestamptz, result_id text, result_action text)
returns text language sql immutable parallel safe as $$
  select case
    when code = 'IN_DOUBT' then 'in doubt'
    when row_exclusion <> '' then 'excluded'
    when row_merged_into is not null then 'merged'
    when code = 'CONFLICT' then 'conflict'
    when code in ('PARENT_NOT_RESTORED', 'PARENT_MISSING') then 'blocked'
    when code not in ('', 'SKIPPED') then 'failed'
    when row_gone is not null then 'gone'
    when result_id <> '' and result_action in ('created', 'unlinked') then 'created'
    when result_id <> '' then 'matched'
    when code = 'SKIPPED' then 'skipped'
    else 'pending'
  end
$$;

-- select layover.state(contacts), count(*) from contacts group by 1
create function layover.state(staged anyelement) returns text language sql immutable parallel safe as $$
  select layover.state_of($1.status_referencecode, $1.row_exclusion, $1.row_merged_into, $1.row_gone, $1.result_id, $1.result_action)
$$;

-- Whether a restore would try to create a row, without being asked for its batch.
create function layover.is_to_send(
  batch_number integer, code text, row_exclusion text, row_merged_into bigint, row_gone timestamptz, result_id text)
returns boolean language sql immutable parallel safe as $$
  select batch_number < 1000 and coalesce(result_id, '') = '' and coalesce(row_exclusion, '') = '' and row_merged_into is null
    and row_gone is null and coalesce(code, '') not in ('IN_DOUBT', 'CONFLICT')
$$;

create function layover.is_to_send(staged anyelement) returns boolean language sql immutable parallel safe as $$
  select layover.is_to_send($1.batch_number, $1.status_referencecode, $1.row_exclusion, $1.row_merged_into, $1.row_gone, $1.result_id)
$$;

create function layover.is_valid(value text, type text) returns boolean language plpgsql stable strict as $$
begin
  if current_setting('server_version_num')::int >= 160000 then
    -- Given a bare parameter, it would keep the first type that it met.
    return pg_input_is_valid(value, type || '');
  end if;
  begin
    execute format('select %L::%s', value, type::regtype);
    return true;
  exception when data_exception then
    return false;
  end;
end $$;

-- An error message without what is particular to one row: a quoted value at its end, and numbers.
create function layover.cause(subject text) returns text language sql immutable parallel safe as $$
  select regexp_replace(regexp_replace($1, ': ".*$', ''), '(?<![\w(,])\d+(\.\d+)?(?!\w)', 'N', 'g')
$$;

create function layover.log(description text, at timestamptz, line text) returns text
language sql stable parallel safe as $$
  select coalesce($1 || E'\n', '') || to_char($2 at time zone 'UTC', 'YYYY-MM-DD HH24:MI:SS"Z "') || $3
$$;

-- Layover's own sessions set layover.writing; everything else is somebody's hand.
create function layover.by_hand() returns boolean language sql stable as $$
  select current_setting('layover.writing', true) is distinct from 'on'
$$;

-- Dropping, adding and renaming columns changes values and leaves each row's stamp as it was. So stamps count only
-- while every column that has the name of a backed-up one is the column that was first staged under that name.
create function layover.stamps_hold(table_id integer) returns boolean language sql stable parallel safe as $$
  with staged as (select * from layover.staged_table where id = table_id)
  select not exists (
    select from pg_attribute
    where attrelid = (select to_regclass('stage.' || quote_ident(name)) from staged)
      and attname::text in (select jsonb_array_elements(shape -> 'columns') ->> 'name' from staged)
      and attname::text is distinct from (select first_columns from staged)[attnum])
$$;

-- Moves whenever someone edits a staged table, so that a run knows when to look at its rows again.
create sequence layover.hand_edits start 2 minvalue 1;
select setval('layover.hand_edits', 1);

create function layover.count_edit() returns trigger language plpgsql security definer set search_path = '' as $$
begin
  perform nextval('layover.hand_edits');
  return null;
end $$;

create function layover.refuse_edit() returns trigger language plpgsql as $$
begin
  raise exception 'original.% shows the rows as they were backed up, and cannot be changed', tg_table_name
    using hint = format('Change stage.%s instead.', tg_table_name);
end $$;

create function layover.refuse_truncate() returns trigger language plpgsql as $$
begin
  raise exception 'TRUNCATE would lose the results in stage.%', tg_table_name
    using hint = 'Set row_exclusion, or DELETE the rows: their results are then remembered.';
end $$;

create function layover.remember_deleted() returns trigger language plpgsql security definer set search_path = '' as $$
begin
  insert into layover.deleted_row
  select tg_argv[0]::integer, d.row_id, to_json(d.*) from deleted d
  on conflict (table_id, row_id) do update set data = excluded.data;
  return null;
end $$;

-- A result_id that someone typed or cleared is no longer the result that Layover recorded.
create function layover.remember_link() returns trigger language plpgsql security definer set search_path = '' as $$
begin
  if new.result_id <> '' then
    insert into layover.hand_link values (tg_argv[0]::integer, new.row_id, to_json(new))
    on conflict (table_id, row_id) do update set data = excluded.data, held = null;
  end if;
  if tg_op = 'INSERT' and num_nonnulls(new.result_entry, new.result_action) = 0 then
    return null;
  end if;
  -- A deleted row that is put back as it was keeps its result.
  if tg_op = 'INSERT' and exists (
      select from layover.deleted_row
      where table_id = tg_argv[0]::integer and row_id = new.row_id and data ->> 'result_id' = new.result_id) then
    return null;
  end if;
  delete from layover.conflict where table_id = tg_argv[0]::integer and row_id = new.row_id and side = 'destination';
  execute format(
    'update %s set result_action = null, result_entry = null, result_raw_content = null, result_referencecode = $2,
       status_referencecode = null, status_subject = null, status_description = layover.log(status_description, now(), $3)
     where row_id = $1', tg_relid::regclass)
  using new.row_id,
    case when tg_op = 'UPDATE' and new.result_referencecode is distinct from old.result_referencecode
         then new.result_referencecode else nullif(new.result_id, '') end,
    case when new.result_id <> '' then 'linked by hand to ' || new.result_id else 'result cleared by hand' end
      || coalesce(' (was ' || nullif(old.result_id, '') || ')', '');
  return null;
end $$;

-- One value of a composite result_id; null if it was typed by hand and is no JSON array.
create function layover.key_part(result_id text, part integer) returns text language sql immutable parallel safe as $$
  select case when $1 ~ '^\s*\[\s*((-?(0|[1-9]\d*)(\.\d+)?|"([^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")\s*(,\s*(?!])|(?=])))*]\s*$'
              then $1::json ->> $2 end
$$;

-- Like ->>, which reads no field at all of a record that has an escaped byte 0 in any.
create function layover.field(record json, name text) returns text language sql immutable parallel safe as $$
  select replace($1::text, '\u0000', '\ufffd')::json ->> $2
$$;

-- A saved row in its table's present shape. A value that no longer fits its column's type is null.
create function layover.revive(shape anyelement, data json) returns anyelement language plpgsql stable as $$
declare
  field record;
begin
  return json_populate_record(shape, data);
exception when data_exception then
  for field in select * from json_each(data) loop
    begin
      shape := json_populate_record(shape, json_build_object(field.key, field.value));
    exception when data_exception then
      null;
    end;
  end loop;
  return shape;
end $$;

-- The functions below read text as people spell it. Each gives the plain spelling, null for a blank,
-- and the text as it is where it cannot read it. docs/files.md lists the spellings.

create function layover.filled(value text) returns text language sql immutable parallel safe as $$
  select nullif(nullif(nullif(btrim($1, E' \t\r\n\u00a0'), ''), 'NULL'), '\N')
$$;

create function layover.plain_flag(value text) returns text language sql immutable parallel safe as $$
  select case when lower(layover.filled($1)) in ('yes', 'y', 'true', 't', 'on', 'ja', 'wahr', 'oui', 'vrai', 'sí', 'si', 'verdadero') then '1'
              when lower(layover.filled($1)) in ('no', 'n', 'false', 'f', 'off', 'nein', 'falsch', 'non', 'faux', 'falso') then '0'
              else layover.filled($1) end
$$;

-- The mark settles only what can be read two ways, such as 1.234.
create function layover.plain_number(value text, decimal_mark text, currency text default '') returns text
language plpgsql immutable parallel safe as $$
declare
  given text := layover.filled(value);
  v text := given;
  as_point text;
  as_comma text;
  plain constant text := '^[-+]?(([1-9]\d{0,2}(,\d\d)*(,\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$';
begin
  if v is null or btrim(v, '0123456789') = '' or (decimal_mark = '.' and btrim(v, '0123456789') = '.' and v not like '%.%.%') then
    return v;
  end if;
  v := btrim(translate(replace(v, currency, ''), E'\u2212\u00a0\u202f\u2009\u2019''', '-     '));
  if v ~ '^\(.*\)$|-$' then
    v := '-' || btrim(v, '()- ');
  end if;
  v := replace(v, '- ', '-');
  if v ~ '^[-+]?[1-9]\d{0,2}( \d{3})+([.,]\d+)?$' then
    v := replace(v, ' ', '');
  end if;
  as_point := case when v ~ plain then replace(v, ',', '') end;
  as_comma := case when translate(v, '.,', ',.') ~ plain and v !~ '\.\d\d\.' then translate(v, ',.', '.') end;
  return coalesce(case when decimal_mark = ',' then as_comma end, as_point, as_comma, given);
end $$;

create function layover.plain_time(value text) returns text language plpgsql immutable parallel safe as $$
declare
  v text := layover.filled(value);
  part text[];
begin
  if v !~* '^\d:|,|[ap]\.?m' then
    return v;
  end if;
  part := regexp_match(v, '^(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*(?:([ap])\.?m\.?)?(.*)$', 'i');
  if part is null or (part[3] is not null and part[1]::int > 12) then
    return v;
  end if;
  return lpad(case lower(part[3]) when 'a' then part[1]::int % 12 when 'p' then part[1]::int % 12 + 12 else part[1]::int end::text, 2, '0')
    || translate(part[2], ',', '.') || part[4];
end $$;

create function layover.plain_date(value text, date_order text, first_year integer default null) returns text
language plpgsql immutable parallel safe as $$
declare
  v text := layover.filled(value);
  clock text;
  part text[];
  y text;
  m text;
  d text;
begin
  if v is null or v ~ '^\d{4}-\d\d-\d\d([ T]\d\d:[\d:.]+(Z|[-+][\d:]+)?)?$' then
    return v;
  end if;
  -- The usual case, without the cost of taking it apart in general.
  if date_order <> 'ymd' and v ~ '^\d\d?[-/.]\d\d?[-/.]\d{4}$' then
    part := string_to_array(translate(v, '/.', '--'), '-');
    d := lpad(part[case date_order when 'dmy' then 1 else 2 end], 2, '0');
    m := lpad(part[case date_order when 'dmy' then 2 else 1 end], 2, '0');
    return case when m::int between 1 and 12 and d::int between 1 and 31 then part[3] || '-' || m || '-' || d else v end;
  end if;
  clock := substring(v from '\d\d?:\d\d.*$');
  d := lower(rtrim(left(v, length(v) - coalesce(length(clock), 0)), ' T,'));
  if d ~ '[a-z]' then
    d := regexp_replace(d, '^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? +|(?<=\d)(st|nd|rd|th)( of)?| at$', '', 'g');
  end if;
  part := case when d ~ '^(1[89]|2\d)\d{6}$' then array[left(d, 4), substr(d, 5, 2), right(d, 2)]
               else array_remove(string_to_array(translate(d, '-/.,', '    '), ' '), '') end;
  if cardinality(part) <> 3 then
    return v;
  elsif part[1] ~ '^[a-z]' then
    m := part[1]; d := part[2]; y := part[3];
  elsif length(part[1]) = 4 or (date_order = 'ymd' and length(part[3]) < 4) then
    y := part[1]; m := part[2]; d := part[3];
  elsif date_order = 'dmy' or part[2] ~ '^[a-z]' then
    d := part[1]; m := part[2]; y := part[3];
  elsif date_order = 'mdy' then
    m := part[1]; d := part[2]; y := part[3];
  end if;
  if m ~ '^[a-z]{3}' then
    select n into m
    from unnest('{january,february,march,april,may,june,july,august,september,october,november,december}'::text[]) with ordinality months(name, n)
    where starts_with(name, m);
  end if;
  if y ~ '^\d\d$' then
    y := first_year + (y::int - first_year % 100 + 100) % 100;
  end if;
  if (y || '-' || m || '-' || d ~ '^\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])$') is not true then
    return v;
  end if;
  return y || '-' || lpad(m, 2, '0') || '-' || lpad(d, 2, '0') || coalesce(' ' || layover.plain_time(clock), '');
end $$;

-- A plain number as a number; null for any other text.
create function layover.number_in(value text) returns numeric language sql immutable parallel safe as $$
  select case when $1 ~ '^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$' and length($1) < 1000 then $1::numeric end
$$;

-- A plain date, with or without a time, as a moment; null for any other text.
create function layover.moment_in(value text) returns timestamptz language plpgsql stable as $$
begin
  return case when value ~ '^\d{4}-\d\d-\d\d' then value::timestamptz end;
exception when data_exception then
  return null;
end $$;

-- A file's key without the spaces, or the .0 after a whole number, that saving it again may add.
create function layover.unpadded(value text) returns text language sql immutable parallel safe as $$
  select case when $1 like '%.0%' then regexp_replace(btrim($1), '^(-?\d+)\.0+$', '\1') else btrim($1) end
$$;
