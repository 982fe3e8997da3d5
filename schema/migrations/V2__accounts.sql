-- A digest of each value of a row, which no setting of the session changes. jsonb cannot hold byte 0.
create function layover.digests(staged anyelement) returns table (name text, digest text) language sql stable
set timezone = 'UTC' set datestyle = 'ISO' set intervalstyle = 'postgres' set bytea_output = 'hex' set extra_float_digits = 1 as $$
  select key, md5(coalesce('=' || value, '')) from json_each_text(replace(to_json($1)::text, '\u0000', '\ufffd')::json)
$$;

-- The values that were typed into rows after they were linked to a record that Layover did not create.
-- Only these are sent to such a record.
create table layover.hand_edit (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  name text not null,
  digest text not null,
  -- The row's result_entry at that time.
  entry bigint,
  primary key (table_id, row_id, name)
);

create function layover.remember_edit() returns trigger language plpgsql security definer set search_path = '' as $$
begin
  insert into layover.hand_edit
  select tg_argv[0]::integer, new.row_id, *, new.result_entry from (select * from layover.digests(new) except select * from layover.digests(old)) typed
  on conflict (table_id, row_id, name) do update set digest = excluded.digest, entry = excluded.entry;
  return null;
end $$;

-- Layover's own sessions set layover.writing, to off while they merge the source or the playbook.
create function layover.watch_linked_rows(table_id integer) returns void language plpgsql as $$
begin
  execute format(
    'create trigger layover_linked after update on stage.%I for each row
       when (old.result_id <> '''' and coalesce(old.result_action, ''matched'') = ''matched''
             and coalesce(current_setting(''layover.writing'', true), '''') = '''')
       execute function layover.remember_edit(%s)',
    (select name from layover.staged_table where id = table_id), table_id);
end $$;

do $$
declare
  t record;
begin
  perform set_config('layover.writing', 'on', true);
  for t in select id, name from layover.staged_table where to_regclass('stage.' || quote_ident(name)) is not null loop
    perform layover.watch_linked_rows(t.id);
    -- Edits that were typed before there was a trigger are what differs from the source and the playbook.
    execute format(
      'insert into layover.hand_edit
       select %s, s.row_id, typed.*, s.result_entry from stage.%I s left join %s l using (row_id),
         lateral (select * from layover.digests(s) except select * from layover.digests(l)) typed
       where s.result_id <> '''' and coalesce(s.result_action, ''matched'') = ''matched''',
      t.id, t.name, coalesce(to_regclass('layover_shaped.' || quote_ident(t.name)), to_regclass('original.' || quote_ident(t.name))));
    -- Of rows that were matched to one record, only the first may write to it.
    execute format(
      'update stage.%1$I s set result_action = ''collapsed''
       from (select row_id, row_number() over (partition by result_id order by result_action = ''matched'', row_id) as nth
             from stage.%1$I
             where result_action is not null and row_gone is null and exists (select from stage.%1$I where result_action = ''matched'')) r
       where r.row_id = s.row_id and r.nth > 1 and s.result_action = ''matched''', t.name);
  end loop;
end $$;

-- While a table is being matched: the staged row that each record belongs to.
create unlogged table layover.record_owner (
  table_id integer not null,
  result_id text not null,
  row_id bigint not null
);

create index on layover.record_owner using hash (result_id);

-- Fields of records in which a conflict was settled for the destination, with a digest of the value that stayed.
create table layover.kept_value (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  field text not null,
  digest text not null,
  primary key (table_id, row_id, field)
);

-- Rows that were in doubt and were asked to be sent again.
create table layover.resent_row (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  primary key (table_id, row_id)
);

-- The keys of the records that a destination table had before the first write. Kept only for a table with totals,
-- which then has an empty key as well.
create table layover.prior_record (
  table_id integer not null references layover.staged_table,
  result_id text not null
);

-- Discrepancies that a person has accepted or, with no reason, that have stopped a write and wait for a decision.
-- An acceptance holds while the discrepancy has the same fingerprint.
create table layover.acceptance (
  name text primary key,
  fingerprint text not null,
  summary text not null,
  remedy text not null,
  reason text check (reason <> ''),
  accepted_by text,
  accepted_at timestamptz,
  stopped_write boolean not null
);

-- The stamp is a digest of the staged rows and of what the project says about verifying them; project is one of all of layover.yml.
-- An earlier verification has neither, so it is out of date. What it found wrong stands.
alter table layover.verification add column stamp text not null default '', add column project text not null default '';

update layover.verification set findings = (
  findings::jsonb
  || '{"linked": 0, "kept": 0, "unsent": 0, "evidence": "", "discrepancies": [], "outline": {"references": [], "leftBehind": []}}'
  || jsonb_build_object('totals', (select coalesce(jsonb_agg(total || '{"lines": []}'), '[]') from jsonb_array_elements(findings::jsonb -> 'totals') total)))::text;

-- What the last backup of each table read. The report's accounts start here.
create table layover.source_read (
  table_id integer primary key references layover.staged_table,
  -- The staged rows show the source as of this moment: the start of the oldest read that they come from.
  read_at timestamptz not null,
  -- The table's filter or query in the project's words; null if the whole table was read.
  selection text,
  -- How many more rows the source's table had, which the filter or the limit left out; null if that is not known.
  unselected bigint,
  -- Whether a limit cut the read short.
  is_limited boolean not null,
  -- Digests of the project's filter, query or path, and of the variables and the step's filter that it was read with.
  -- Empty where that is not known.
  definition text not null default '',
  binding text not null default '',
  -- The staged names of the columns that were read; empty where that is not known.
  columns text[] not null default '{}'
);

-- Format 1 kept no such record. The last run that is known to have read the table gives the time, or else the first that read any.
insert into layover.source_read (table_id, read_at, is_limited)
select t.id, coalesce(
    (select max(started_at) from layover.run
     where tally -> 'read' is not null and command ~ ('^(backup|delta)( --.*)?$|^(backup|delta) (.* )?' || regexp_replace(t.name, '\W', '.', 'g') || '( |$)')
       and not exists (select from layover.coverage where table_name = t.name)),
    (select min(started_at) from layover.run where tally -> 'read' is not null),
    (select min(started_at) from layover.run),
    now()), false
from layover.staged_table t where shape -> 'sources' ->> 0 <> 'playbook';

-- Format 1 could miss rows under a filter on LAST_EXECUTION_TIMESTAMP, so each such table is read whole once more.
delete from layover.coverage;

-- Rows that are not gone, and that the last backup did not read because its filter had changed or a limit cut it short.
-- The other columns are those of source_read for the read that last gave the row.
create table layover.unrefreshed_row (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  definition text not null,
  binding text not null,
  read_at timestamptz not null,
  -- Whether the backup set its row_exclusion, because the project no longer selects it.
  is_excluded boolean not null,
  primary key (table_id, row_id)
);

-- The tables that a source had at its last backup, and that no table of the project reads.
create table layover.unread_table (
  source text not null,
  name text not null,
  primary key (source, name)
);

-- Gone rows that a filter, query or path no longer gives, and that the source has not been shown to have lost.
create table layover.unselected_row (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  primary key (table_id, row_id)
);

-- Files under a folder of attachments that no record claimed at the last backup, by their paths within it.
create table layover.unclaimed_file (
  table_id integer not null references layover.staged_table,
  path text not null
);

-- How the source differed from the backup when it was last read again. The next backup of the table deletes this.
create table layover.source_check (
  table_id integer primary key references layover.staged_table,
  made_at timestamptz not null,
  rows_now bigint not null,
  added bigint not null,
  changed bigint not null,
  removed bigint not null,
  -- The source's keys of a few rows of each kind.
  added_keys text[] not null,
  changed_keys text[] not null,
  removed_keys text[] not null,
  -- The files in its folder that no record claims now, and that were claimed or not there at the backup.
  unclaimed bigint not null default 0,
  unclaimed_paths text[] not null default '{}'
);

-- The tables whose last backup took only the rows with a newer stamp, and so may have missed changes.
create table layover.incremental_read (
  table_id integer primary key references layover.staged_table,
  started_at timestamptz not null,
  -- The table's and the step's filter, and the variables that it was read with.
  filter text not null,
  variables jsonb not null,
  overlap_seconds bigint not null,
  -- Whether --since gave the time, and whether the source's keys were read too.
  is_overridden boolean not null,
  has_keys boolean not null,
  procedure text,
  -- What the last comparison with the source found, in rows; missed is null until there has been one.
  changed_since bigint not null default 0,
  missed bigint,
  missed_keys text[] not null default '{}',
  missed_digest text not null default '',
  -- Why the source could not be read, if the last attempt failed.
  problem text
);

-- The files that the last replay of the playbook ran, with their SHA-256. Format 1 did not record them.
create table layover.playbook_file (
  name text primary key,
  checksum text not null
);

-- For a row that was held because its key may be a reused or a respelt one, the gone row that it may be the same as.
-- Its conflict is 'held' and named reused or respelt; one named replaced has no such row.
create table layover.earlier_holder (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  earlier_row_id bigint not null,
  primary key (table_id, row_id)
);

-- For an intake that is only compared with the backup, the server process of the command that reads it.
alter table layover.intake add checked_by integer;

-- Format 1 took a time with no zone to be UTC. A table keeps that meaning while the project has results of runs up to this one.
alter table layover.staged_table add column utc_until_run integer;
update layover.staged_table set utc_until_run = (select max(id) from layover.run)
where exists (select from layover.journal where state <> 'archived') or exists (select from layover.call);

-- The instant at which a zone's clocks show a time. Where they skip or repeat it, choice is 'earlier' or 'later', or else this fails.
create function layover.with_zone(value timestamp, zone text, choice text) returns timestamptz
language plpgsql immutable strict parallel safe as $$
declare
  -- By the offsets that hold a day before and a day after.
  one timestamptz := ((value - interval '24 hours') at time zone zone) + interval '24 hours';
  other timestamptz := ((value + interval '24 hours') at time zone zone) - interval '24 hours';
  fits boolean;
begin
  if one = other then
    return one;
  end if;
  fits := one at time zone zone = value;
  if fits <> (other at time zone zone = value) then
    return case when fits then one else other end;
  elsif choice = '' then
    raise data_exception using message = format('%s %s this time, so the project must say "ambiguous_time: earlier" or "later": "%s"',
      zone, case when fits then 'repeats' else 'skips' end, value);
  end if;
  return case when choice = 'earlier' then least(one, other) else greatest(one, other) end;
end $$;

-- A text, array or range with each of its times given a zone, or else taken to the zone's clocks. All digits of a second stay.
create function layover.convert_times(value text, zone text, choice text, add_zone boolean) returns text
language plpgsql stable strict parallel safe as $$
declare
  converted text := '';
  rest text := value;
  part text[];
  whole text;
  start integer;
begin
  loop
    part := regexp_match(rest, '((\d{4,}-\d\d?-\d\d?(?:[ T]\d\d?:\d\d(?::\d\d)?)?)(\.\d+)?(\s*(?:Z|UTC|[-+]\d\d(?::?\d\d){0,2}))?( BC)?)', 'i');
    exit when part is null;
    whole := part[2] || coalesce(part[4], '') || coalesce(part[5], '');
    start := strpos(rest, part[1]);
    converted := converted || left(rest, start - 1) || case
      when (part[4] is not null) = add_zone then part[1]
      else concat(
        to_char(case when add_zone then layover.with_zone(whole::timestamp, zone, choice) at time zone 'UTC'
                     else whole::timestamptz at time zone zone end, 'YYYY-MM-DD HH24:MI:SS'),
        part[3], case when add_zone then '+00' end, part[5]) end;
    rest := substr(rest, start + length(part[1]));
  end loop;
  return converted || rest;
end $$;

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

-- What Layover's writes changed in records that the destination keeps up, such as the balance of a parent.
create table layover.side_effect (
  -- Null for a call to an application.
  entry_id bigint references layover.journal on delete cascade,
  destination text not null,
  destination_table text not null,
  result_id text not null,
  -- JSON objects of the fields that changed.
  before text not null,
  after text not null,
  id bigint generated always as identity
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

-- The project that this database belongs to. It has no row until something is staged.
create table layover.owner (
  is_only boolean primary key default true check (is_only),
  -- JSON: the project's folder, and digests of what it reads and writes.
  project text not null,
  -- The folder that last took the write lock, which may be a clone of the project.
  last_writer text
);

-- An error message without a quoted value at its end.
create function layover.stem(subject text) returns text language sql immutable parallel safe as $$
  select regexp_replace($1, ': ".*$', '')
$$;

-- What groups errors: the stem, with N for each number, and an ellipsis for each email address, UUID, date, time, IP address,
-- hash or generated id. Digits that belong to a name, as in UTF-8 or varchar(20), stay. The number of words stays too.
create or replace function layover.cause(subject text) returns text language sql immutable parallel safe as $$
  select regexp_replace(regexp_replace(layover.stem($1),
    '[\w.%+-]+@[\w-]+(\.[\w-]+)+'
      '|(?<![[:alnum:]])([[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}'
      '|(\d{4}-\d\d-\d\dT)?\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?|\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d+(\.\d+){3}'
      '|(0x)?(?=\d*[a-fA-F])[[:xdigit:]]{12,}|(?=[a-zA-Z]*\d+[a-zA-Z]+\d)[a-zA-Z\d]{14,})(?![[:alnum:]])', '…', 'g'),
    '(?<![\w,]|\w\(|\y(UTF|utf|SHA|sha|UCS|ISO|8859|[wW]indows)-)(\d{1,3}(,\d{3})+|\d+)(\.\d+)?(?!\w)', 'N', 'g')
$$;

-- What a source has of a table and would not give, a sentence each.
create table layover.withheld (
  table_id integer not null references layover.staged_table,
  what text not null,
  primary key (table_id, what)
);

-- Access writes a time of day as that time on 30 December 1899, its day 0.
create or replace function layover.plain_time(value text) returns text language plpgsql immutable parallel safe as $$
declare
  v text := layover.filled(value);
  part text[];
begin
  if v like '%1899%' then
    v := regexp_replace(v, '^(12[-/.]30[-/.]1899|30[-/.]12[-/.]1899|1899[-/.]12[-/.]30|30[- ]Dec[- ]1899)([ T]+(?=\d)|$)', '', 'i');
    v := coalesce(nullif(v, ''), '00:00:00');
  end if;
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

-- These let a tweak pass over the rows that nobody has written since they were sent. See SentRows.
alter table layover.journal
  -- Every transaction older than this one had ended when the entry's rows were read from staging.
  add planned_xid xid,
  -- A digest of the mapping, and of which columns had the names that it reads.
  add layout text,
  -- The transaction that wrote the results back.
  add recorded_xid xid;

-- Under this layout, the rows that are as they were sent refer to the right records, as of this journal entry.
alter table layover.staged_table add checked_layout text, add checked_entry bigint;

-- Compressing these would cost a tweak or an undo more time than writing them does.
alter table layover.journal alter before set storage external, alter after set storage external;

-- A digest of the rows that were read, by which the next backup knows that it has read the same; null if there is none.
alter table layover.source_read add digest text;

-- Format 1 could keep, in place of a new record, a short line and the SQL that composed the record from its backed-up row.
do $$
declare
  entry record;
begin
  for entry in select j.id, j.echo, t.name from layover.journal j join layover.staged_table t on t.id = j.table_id where j.echo is not null loop
    execute format(
      'update layover.journal j set held = (
         select array_agg(case when e.record is not null then %1$s::text end order by e.n)
         from unnest(j.row_ids, j.result_ids, j.held) with ordinality e(row_id, result_id, record, n)
           left join layover.first_version f on f.table_id = j.table_id and f.row_id = e.row_id
           left join lateral (select * from original.%2$I o where o.row_id = e.row_id and f.row_id is null
                              union all select r.* from layover.revive(null::original.%2$I, f.data) r where f.row_id is not null) s on true)
       where id = %3$s', entry.echo, entry.name, entry.id);
  end loop;
end $$;

alter table layover.journal drop echo;
update layover.call set line = replace(line, ',"echo":null', '');

-- The user and the machine of a run, as user@host. Of a resumed run, each that took part.
alter table layover.run add run_by text[] not null default '{}';

-- The rows that layover exclude has left out: those that the user named, and those under them.
create table layover.exclusion (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  reason text not null,
  is_named boolean not null,
  primary key (table_id, row_id)
);

-- What the rows of the workbooks for the client ask, as JSON, by the reference that each row shows.
create table layover.question (
  ref text primary key,
  question text not null
);

-- Has a row while the project is handed over in a pack, and so must not write.
create table layover.handover (
  is_only boolean primary key default true check (is_only),
  file text not null,
  packed_by text not null,
  packed_at timestamptz not null default now()
);

-- What the last check found, as JSON. layover.finding has the rows.
create table layover.last_check (
  is_only boolean primary key default true check (is_only),
  checked_at timestamptz not null default now(),
  findings text not null
);

-- How far the command that has the write lock is, as JSON, and whether someone has asked it to stop.
create table layover.progress (
  is_only boolean primary key default true check (is_only),
  tasks text not null default '[]',
  is_stop_asked boolean not null default false
);

-- The table of db-scheduler, with a row for each procedure that has a schedule.
create table layover.scheduled_task (
  task_name text not null,
  task_instance text not null,
  task_data bytea,
  execution_time timestamptz not null,
  picked boolean not null,
  picked_by text,
  last_success timestamptz,
  last_failure timestamptz,
  consecutive_failures integer,
  last_heartbeat timestamptz,
  version bigint not null,
  primary key (task_name, task_instance)
);

-- Whether a procedure's schedule is paused, and what came of its last time.
create table layover.schedule (
  procedure text primary key,
  is_paused boolean not null default false,
  last_due timestamptz,
  last_outcome text
);
