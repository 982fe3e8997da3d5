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
  primary key (table_id, row_id, name)
);

create function layover.remember_edit() returns trigger language plpgsql security definer set search_path = '' as $$
begin
  insert into layover.hand_edit
  select tg_argv[0]::integer, new.row_id, * from (select * from layover.digests(new) except select * from layover.digests(old)) typed
  on conflict (table_id, row_id, name) do update set digest = excluded.digest;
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
       select %s, s.row_id, typed.* from stage.%I s left join %s l using (row_id),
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

-- The keys of the records that a destination table had before the first write. Kept only for a table with totals.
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
