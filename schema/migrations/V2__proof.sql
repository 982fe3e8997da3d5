-- The values that were typed into rows after they were linked to a record that Layover did not create.
-- Only these are sent to such a record. A value is kept as its digest.
create table layover.hand_edit (
  table_id integer not null references layover.staged_table,
  row_id bigint not null,
  name text not null,
  digest text not null,
  primary key (table_id, row_id, name)
);

create function layover.remember_edit() returns trigger language plpgsql security definer set search_path = '' set timezone = 'UTC' as $$
begin
  insert into layover.hand_edit
  select tg_argv[0]::integer, new.row_id, n.key, md5(n.value::text)
  from jsonb_each(to_jsonb(new) - 'result_raw_content') n join jsonb_each(to_jsonb(old) - 'result_raw_content') o using (key)
  where n.value::text <> o.value::text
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

select layover.watch_linked_rows(id) from layover.staged_table;
