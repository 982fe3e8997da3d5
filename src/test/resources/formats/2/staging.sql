SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA layover;
CREATE SCHEMA layover_shaped;
CREATE SCHEMA original;
CREATE SCHEMA stage;
CREATE DOMAIN layover.mixed AS text;
CREATE FUNCTION layover.add_calls(by_run integer, by_attempt integer, table_ids bigint[], row_ids bigint[], states text[], claims text[], lines text[]) RETURNS SETOF bigint
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
begin
  return query
  insert into layover.call (run_id, table_id, row_id, state, claim, line)
  select r.id, u.*
  from (select id from layover.run where id = by_run and attempt = by_attempt and state = 'running' for share) r,
    unnest(table_ids, row_ids, states, claims, lines) u
  returning id;
end $$;
CREATE FUNCTION layover.answer_calls(ids bigint[], lines text[], doubted bigint[]) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $$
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
CREATE FUNCTION layover.by_hand() RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
  select current_setting('layover.writing', true) is distinct from 'on'
$$;
CREATE FUNCTION layover.cause(subject text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select regexp_replace(regexp_replace(layover.stem($1),
    '[\w.%+-]+@[\w-]+(\.[\w-]+)+'
      '|(?<![[:alnum:]])([[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}'
      '|(\d{4}-\d\d-\d\dT)?\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?|\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d+(\.\d+){3}'
      '|(0x)?(?=\d*[a-fA-F])[[:xdigit:]]{12,}|(?=[a-zA-Z]*\d+[a-zA-Z]+\d)[a-zA-Z\d]{14,})(?![[:alnum:]])', '…', 'g'),
    '(?<![\w,]|\w\(|\y(UTF|utf|SHA|sha|UCS|ISO|8859|[wW]indows)-)(\d{1,3}(,\d{3})+|\d+)(\.\d+)?(?!\w)', 'N', 'g')
$_$;
CREATE FUNCTION layover.convert_times(value text, zone text, choice text, add_zone boolean) RETURNS text
    LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
    AS $$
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
CREATE FUNCTION layover.count_edit() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO ''
    AS $$
begin
  perform nextval('layover.hand_edits');
  return null;
end $$;
CREATE FUNCTION layover.digests(staged anyelement) RETURNS TABLE(name text, digest text)
    LANGUAGE sql STABLE
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO'
    SET "IntervalStyle" TO 'postgres'
    SET bytea_output TO 'hex'
    SET extra_float_digits TO '1'
    AS $_$
  select key, md5(coalesce('=' || value, '')) from json_each_text(replace(to_json($1)::text, '\u0000', '\ufffd')::json)
$_$;
CREATE FUNCTION layover.field(record json, name text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select replace($1::text, '\u0000', '\ufffd')::json ->> $2
$_$;
CREATE FUNCTION layover.filled(value text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select nullif(nullif(nullif(btrim($1, E' \t\r\n\u00a0'), ''), 'NULL'), '\N')
$_$;
CREATE FUNCTION layover.is_to_send(staged anyelement) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select layover.is_to_send($1.batch_number, $1.status_referencecode, $1.row_exclusion, $1.row_merged_into, $1.row_gone, $1.result_id)
$_$;
CREATE FUNCTION layover.is_to_send(batch_number integer, code text, row_exclusion text, row_merged_into bigint, row_gone timestamp with time zone, result_id text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
  select batch_number < 1000 and coalesce(result_id, '') = '' and coalesce(row_exclusion, '') = '' and row_merged_into is null
    and row_gone is null and coalesce(code, '') not in ('IN_DOUBT', 'CONFLICT')
$$;
CREATE FUNCTION layover.is_valid(value text, type text) RETURNS boolean
    LANGUAGE plpgsql STABLE STRICT
    AS $$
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
CREATE FUNCTION layover.key_part(result_id text, part integer) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select case when $1 ~ '^\s*\[\s*((-?(0|[1-9]\d*)(\.\d+)?|"([^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")\s*(,\s*(?!])|(?=])))*]\s*$'
              then $1::json ->> $2 end
$_$;
CREATE FUNCTION layover.log(description text, at timestamp with time zone, line text) RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $_$
  select coalesce($1 || E'\n', '') || to_char($2 at time zone 'UTC', 'YYYY-MM-DD HH24:MI:SS"Z "') || $3
$_$;
CREATE FUNCTION layover.moment_in(value text) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
begin
  return case when value ~ '^\d{4}-\d\d-\d\d' then value::timestamptz end;
exception when data_exception then
  return null;
end $$;
CREATE FUNCTION layover.number_in(value text) RETURNS numeric
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select case when $1 ~ '^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$' and length($1) < 1000 then $1::numeric end
$_$;
CREATE FUNCTION layover.plain_date(value text, date_order text, first_year integer DEFAULT NULL::integer) RETURNS text
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $_$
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
end $_$;
CREATE FUNCTION layover.plain_flag(value text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select case when lower(layover.filled($1)) in ('yes', 'y', 'true', 't', 'on', 'ja', 'wahr', 'oui', 'vrai', 'sí', 'si', 'verdadero') then '1'
              when lower(layover.filled($1)) in ('no', 'n', 'false', 'f', 'off', 'nein', 'falsch', 'non', 'faux', 'falso') then '0'
              else layover.filled($1) end
$_$;
CREATE FUNCTION layover.plain_number(value text, decimal_mark text, currency text DEFAULT ''::text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $_$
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
end $_$;
CREATE FUNCTION layover.plain_time(value text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $_$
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
end $_$;
CREATE FUNCTION layover.refuse_edit() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  raise exception 'original.% shows the rows as they were backed up, and cannot be changed', tg_table_name
    using hint = format('Change stage.%s instead.', tg_table_name);
end $$;
CREATE FUNCTION layover.refuse_truncate() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
  raise exception 'TRUNCATE would lose the results in stage.%', tg_table_name
    using hint = 'Set row_exclusion, or DELETE the rows: their results are then remembered.';
end $$;
CREATE FUNCTION layover.remember_deleted() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO ''
    AS $$
begin
  insert into layover.deleted_row
  select tg_argv[0]::integer, d.row_id, to_json(d.*) from deleted d
  on conflict (table_id, row_id) do update set data = excluded.data;
  return null;
end $$;
CREATE FUNCTION layover.remember_edit() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO ''
    AS $$
begin
  insert into layover.hand_edit
  select tg_argv[0]::integer, new.row_id, *, new.result_entry from (select * from layover.digests(new) except select * from layover.digests(old)) typed
  on conflict (table_id, row_id, name) do update set digest = excluded.digest, entry = excluded.entry;
  return null;
end $$;
CREATE FUNCTION layover.remember_link() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO ''
    AS $_$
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
end $_$;
CREATE FUNCTION layover.revive(shape anyelement, data json) RETURNS anyelement
    LANGUAGE plpgsql STABLE
    AS $$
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
CREATE FUNCTION layover.stamps_hold(table_id integer) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
  with staged as (select * from layover.staged_table where id = table_id)
  select not exists (
    select from pg_attribute
    where attrelid = (select to_regclass('stage.' || quote_ident(name)) from staged)
      and attname::text in (select jsonb_array_elements(shape -> 'columns') ->> 'name' from staged)
      and attname::text is distinct from (select first_columns from staged)[attnum])
$$;
CREATE FUNCTION layover.state(staged anyelement) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select layover.state_of($1.status_referencecode, $1.row_exclusion, $1.row_merged_into, $1.row_gone, $1.result_id, $1.result_action)
$_$;
CREATE FUNCTION layover.state_of(code text, row_exclusion text, row_merged_into bigint, row_gone timestamp with time zone, result_id text, result_action text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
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
CREATE FUNCTION layover.stem(subject text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select regexp_replace($1, ': ".*$', '')
$_$;
CREATE FUNCTION layover.unpadded(value text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $_$
  select case when $1 like '%.0%' then regexp_replace(btrim($1), '^(-?\d+)\.0+$', '\1') else btrim($1) end
$_$;
CREATE FUNCTION layover.watch_linked_rows(table_id integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
  execute format(
    'create trigger layover_linked after update on stage.%I for each row
       when (old.result_id <> '''' and coalesce(old.result_action, ''matched'') = ''matched''
             and coalesce(current_setting(''layover.writing'', true), '''') = '''')
       execute function layover.remember_edit(%s)',
    (select name from layover.staged_table where id = table_id), table_id);
end $$;
CREATE FUNCTION layover.with_zone(value timestamp without time zone, zone text, choice text) RETURNS timestamp with time zone
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    AS $$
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE layover.acceptance (
    name text NOT NULL,
    fingerprint text NOT NULL,
    summary text NOT NULL,
    remedy text NOT NULL,
    reason text,
    accepted_by text,
    accepted_at timestamp with time zone,
    stopped_write boolean NOT NULL,
    CONSTRAINT acceptance_reason_check CHECK ((reason <> ''::text))
);
CREATE TABLE layover.archived_result (
    run_id integer NOT NULL,
    table_name text NOT NULL,
    row_id bigint NOT NULL,
    batch_number integer,
    result_id text,
    result_referencecode text,
    result_action text,
    status_referencecode text,
    status_subject text
);
CREATE TABLE layover.call (
    id bigint NOT NULL,
    run_id integer NOT NULL,
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    state text NOT NULL,
    written_at timestamp with time zone DEFAULT now() NOT NULL,
    claim text,
    line text NOT NULL,
    CONSTRAINT call_state_check CHECK ((state = ANY (ARRAY['open'::text, 'answered'::text, 'doubted'::text])))
);
ALTER TABLE layover.call ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME layover.call_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE layover.conflict (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    side text NOT NULL,
    name text NOT NULL,
    settled text,
    CONSTRAINT conflict_settled_check CHECK ((settled = ANY (ARRAY['send'::text, 'leave'::text]))),
    CONSTRAINT conflict_side_check CHECK ((side = ANY (ARRAY['source'::text, 'destination'::text, 'held'::text])))
);
CREATE TABLE layover.coverage (
    table_name text NOT NULL,
    filter text NOT NULL,
    up_to timestamp with time zone NOT NULL,
    columns integer NOT NULL
);
CREATE TABLE layover.deleted_row (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    data json NOT NULL
);
CREATE TABLE layover.earlier_holder (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    earlier_row_id bigint NOT NULL
);
CREATE TABLE layover.exclusion (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    reason text NOT NULL,
    is_named boolean NOT NULL
);
CREATE TABLE layover.finding (
    cause integer NOT NULL,
    table_name text NOT NULL,
    row_id bigint NOT NULL,
    blocked boolean NOT NULL
);
CREATE TABLE layover.first_version (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    data json NOT NULL
);
CREATE TABLE layover.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);
CREATE TABLE layover.hand_edit (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    name text NOT NULL,
    digest text NOT NULL,
    entry bigint
);
CREATE SEQUENCE layover.hand_edits
    START WITH 2
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE layover.hand_link (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    data json NOT NULL,
    held json
);
CREATE TABLE layover.handover (
    is_only boolean DEFAULT true NOT NULL,
    file text NOT NULL,
    packed_by text NOT NULL,
    packed_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT handover_is_only_check CHECK (is_only)
);
CREATE TABLE layover.home (
    system_identifier bigint NOT NULL
);
CREATE TABLE layover.incremental_read (
    table_id integer NOT NULL,
    started_at timestamp with time zone NOT NULL,
    filter text NOT NULL,
    variables jsonb NOT NULL,
    overlap_seconds bigint NOT NULL,
    is_overridden boolean NOT NULL,
    has_keys boolean NOT NULL,
    procedure text,
    changed_since bigint DEFAULT 0 NOT NULL,
    missed bigint,
    missed_keys text[] DEFAULT '{}'::text[] NOT NULL,
    missed_digest text DEFAULT ''::text NOT NULL,
    problem text
);
CREATE TABLE layover.intake (
    id bigint NOT NULL,
    table_name text NOT NULL,
    source text NOT NULL,
    fingerprint text,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    rows_read bigint,
    checked_by integer
);
ALTER TABLE layover.intake ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME layover.intake_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE layover.journal (
    id bigint NOT NULL,
    run_id integer NOT NULL,
    table_id integer NOT NULL,
    action text NOT NULL,
    state text NOT NULL,
    written_at timestamp with time zone DEFAULT now() NOT NULL,
    destination text NOT NULL,
    destination_table text NOT NULL,
    receipt text NOT NULL,
    undoes bigint,
    reference_code text,
    mapping text NOT NULL,
    fields text[] NOT NULL,
    columns text[] NOT NULL,
    tally jsonb NOT NULL,
    row_ids bigint[] NOT NULL,
    verbs text[] NOT NULL,
    targets text[],
    result_ids text[],
    sent text[],
    held text[],
    before text[],
    after text[],
    overwritten text[],
    codes text[],
    subjects text[],
    details text[],
    disputes text[],
    planned_xid xid,
    layout text,
    recorded_xid xid,
    CONSTRAINT journal_action_check CHECK ((action = ANY (ARRAY['create'::text, 'update'::text, 'delete'::text, 'undo'::text]))),
    CONSTRAINT journal_check CHECK ((cardinality(verbs) = cardinality(row_ids))),
    CONSTRAINT journal_state_check CHECK ((state = ANY (ARRAY['open'::text, 'committed'::text, 'recorded'::text, 'archived'::text])))
);
ALTER TABLE ONLY layover.journal ALTER COLUMN row_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY layover.journal ALTER COLUMN verbs SET STORAGE EXTERNAL;
ALTER TABLE ONLY layover.journal ALTER COLUMN result_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY layover.journal ALTER COLUMN sent SET STORAGE EXTERNAL;
ALTER TABLE ONLY layover.journal ALTER COLUMN held SET STORAGE EXTERNAL;
ALTER TABLE ONLY layover.journal ALTER COLUMN before SET STORAGE EXTERNAL;
ALTER TABLE ONLY layover.journal ALTER COLUMN after SET STORAGE EXTERNAL;
ALTER TABLE layover.journal ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME layover.journal_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE stage.contacts (
    id bigint,
    name text,
    email text,
    row_id bigint CONSTRAINT intake_1_stage_row_id_not_null NOT NULL,
    batch_number integer DEFAULT 0 CONSTRAINT intake_1_stage_batch_number_not_null NOT NULL,
    batch_group integer DEFAULT 0 CONSTRAINT intake_1_stage_batch_group_not_null NOT NULL,
    result_id text,
    result_referencecode text,
    result_raw_content json,
    status_referencecode text,
    status_subject text,
    status_description text,
    row_exclusion text,
    row_gone timestamp with time zone,
    row_merged_into bigint,
    row_source text DEFAULT 'old'::text,
    row_stamp xid,
    result_action text,
    result_entry bigint,
    batch_first integer,
    batch_last integer
)
WITH (fillfactor='23', autovacuum_vacuum_insert_threshold='-1', autovacuum_vacuum_scale_factor='2');
CREATE VIEW layover.keeps_results_1 AS
 SELECT row_id,
    batch_number,
    batch_group,
    result_id,
    result_referencecode,
    result_raw_content,
    status_referencecode,
    status_subject,
    status_description,
    row_exclusion,
    row_gone,
    row_merged_into,
    row_source,
    row_stamp,
    result_action,
    result_entry,
    batch_first,
    batch_last
   FROM stage.contacts;
COMMENT ON VIEW layover.keeps_results_1 IS 'Keeps a DROP from taking the results with it.';
CREATE TABLE stage.matters (
    id bigint,
    contact_id bigint,
    title text,
    row_id bigint CONSTRAINT intake_2_stage_row_id_not_null NOT NULL,
    batch_number integer DEFAULT 0 CONSTRAINT intake_2_stage_batch_number_not_null NOT NULL,
    batch_group integer DEFAULT 0 CONSTRAINT intake_2_stage_batch_group_not_null NOT NULL,
    result_id text,
    result_referencecode text,
    result_raw_content json,
    status_referencecode text,
    status_subject text,
    status_description text,
    row_exclusion text,
    row_gone timestamp with time zone,
    row_merged_into bigint,
    row_source text DEFAULT 'old'::text,
    row_stamp xid,
    result_action text,
    result_entry bigint,
    batch_first integer,
    batch_last integer
)
WITH (fillfactor='23', autovacuum_vacuum_insert_threshold='-1', autovacuum_vacuum_scale_factor='2');
CREATE VIEW layover.keeps_results_2 AS
 SELECT row_id,
    batch_number,
    batch_group,
    result_id,
    result_referencecode,
    result_raw_content,
    status_referencecode,
    status_subject,
    status_description,
    row_exclusion,
    row_gone,
    row_merged_into,
    row_source,
    row_stamp,
    result_action,
    result_entry,
    batch_first,
    batch_last
   FROM stage.matters;
COMMENT ON VIEW layover.keeps_results_2 IS 'Keeps a DROP from taking the results with it.';
CREATE TABLE layover.kept_value (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    field text NOT NULL,
    digest text NOT NULL
);
CREATE TABLE layover.last_check (
    is_only boolean DEFAULT true NOT NULL,
    checked_at timestamp with time zone DEFAULT now() NOT NULL,
    findings text NOT NULL,
    CONSTRAINT last_check_is_only_check CHECK (is_only)
);
CREATE TABLE layover.lookup_record (
    id bigint NOT NULL,
    run_id integer NOT NULL,
    destination text NOT NULL,
    destination_table text NOT NULL,
    result_id text NOT NULL,
    held text NOT NULL,
    receipt text
);
ALTER TABLE layover.lookup_record ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME layover.lookup_record_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE layover.owner (
    is_only boolean DEFAULT true NOT NULL,
    project text NOT NULL,
    last_writer text,
    CONSTRAINT owner_is_only_check CHECK (is_only)
);
CREATE TABLE layover.pending_script (
    id bigint NOT NULL,
    run_id integer NOT NULL,
    table_id integer NOT NULL,
    last_entry bigint NOT NULL,
    chunk text NOT NULL
);
ALTER TABLE layover.pending_script ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME layover.pending_script_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE layover.playbook_absent (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    data json
);
CREATE TABLE layover.playbook_file (
    name text NOT NULL,
    checksum text NOT NULL
);
CREATE TABLE layover.playbook_object (
    "position" integer NOT NULL,
    kind text NOT NULL,
    name text NOT NULL
);
CREATE TABLE layover.playbook_row (
    table_id integer NOT NULL,
    key text NOT NULL,
    row_id bigint NOT NULL
);
CREATE TABLE layover.prior_record (
    table_id integer NOT NULL,
    result_id text NOT NULL
);
CREATE TABLE layover.progress (
    is_only boolean DEFAULT true NOT NULL,
    tasks text DEFAULT '[]'::text NOT NULL,
    is_stop_asked boolean DEFAULT false NOT NULL,
    CONSTRAINT progress_is_only_check CHECK (is_only)
);
CREATE TABLE layover.question (
    ref text NOT NULL,
    question text NOT NULL
);
CREATE UNLOGGED TABLE layover.record_owner (
    table_id integer NOT NULL,
    result_id text NOT NULL,
    row_id bigint NOT NULL
);
CREATE TABLE layover.resent_row (
    table_id integer NOT NULL,
    row_id bigint NOT NULL
);
CREATE TABLE layover.run (
    id integer NOT NULL,
    command text NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    message text,
    undoes integer,
    tally jsonb DEFAULT '{}'::jsonb NOT NULL,
    procedure text,
    attempt integer DEFAULT 0 NOT NULL,
    run_by text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT run_state_check CHECK ((state = ANY (ARRAY['running'::text, 'done'::text, 'stopped'::text, 'refused'::text])))
);
ALTER TABLE layover.run ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME layover.run_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE layover.run_log (
    id bigint NOT NULL,
    run_id integer NOT NULL,
    step text NOT NULL,
    line text NOT NULL
);
ALTER TABLE layover.run_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME layover.run_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE layover.run_step (
    run_id integer NOT NULL,
    number text NOT NULL,
    label text NOT NULL,
    action text NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    message text,
    variables json,
    CONSTRAINT run_step_state_check CHECK ((state = ANY (ARRAY['running'::text, 'done'::text, 'failed'::text])))
);
CREATE TABLE layover.schedule (
    procedure text NOT NULL,
    is_paused boolean DEFAULT false NOT NULL,
    last_due timestamp with time zone,
    last_outcome text
);
CREATE TABLE layover.scheduled_task (
    task_name text NOT NULL,
    task_instance text NOT NULL,
    task_data bytea,
    execution_time timestamp with time zone NOT NULL,
    picked boolean NOT NULL,
    picked_by text,
    last_success timestamp with time zone,
    last_failure timestamp with time zone,
    consecutive_failures integer,
    last_heartbeat timestamp with time zone,
    version bigint NOT NULL
);
CREATE TABLE layover.side_effect (
    entry_id bigint,
    destination text NOT NULL,
    destination_table text NOT NULL,
    result_id text NOT NULL,
    before text NOT NULL,
    after text NOT NULL,
    id bigint NOT NULL
);
ALTER TABLE layover.side_effect ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME layover.side_effect_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE layover.source_check (
    table_id integer NOT NULL,
    made_at timestamp with time zone NOT NULL,
    rows_now bigint NOT NULL,
    added bigint NOT NULL,
    changed bigint NOT NULL,
    removed bigint NOT NULL,
    added_keys text[] NOT NULL,
    changed_keys text[] NOT NULL,
    removed_keys text[] NOT NULL,
    unclaimed bigint DEFAULT 0 NOT NULL,
    unclaimed_paths text[] DEFAULT '{}'::text[] NOT NULL
);
CREATE TABLE layover.source_read (
    table_id integer NOT NULL,
    read_at timestamp with time zone NOT NULL,
    selection text,
    unselected bigint,
    is_limited boolean NOT NULL,
    definition text DEFAULT ''::text NOT NULL,
    binding text DEFAULT ''::text NOT NULL,
    columns text[] DEFAULT '{}'::text[] NOT NULL,
    digest text
);
CREATE TABLE layover.staged_table (
    id integer NOT NULL,
    name text NOT NULL,
    shape jsonb NOT NULL,
    first_columns text[] NOT NULL,
    rows_read bigint NOT NULL,
    source_addresses text[] DEFAULT '{}'::text[] NOT NULL,
    open_batch integer,
    open_tweak_batch integer,
    destination_identity text,
    vouched_entry bigint DEFAULT 0 NOT NULL,
    utc_until_run integer,
    checked_layout text,
    checked_entry bigint,
    CONSTRAINT staged_table_rows_read_check CHECK ((rows_read >= 0))
);
ALTER TABLE layover.staged_table ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME layover.staged_table_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE layover.unclaimed_file (
    table_id integer NOT NULL,
    path text NOT NULL
);
CREATE TABLE layover.unread_table (
    source text NOT NULL,
    name text NOT NULL
);
CREATE TABLE layover.unrefreshed_row (
    table_id integer NOT NULL,
    row_id bigint NOT NULL,
    definition text NOT NULL,
    binding text NOT NULL,
    read_at timestamp with time zone NOT NULL,
    is_excluded boolean NOT NULL
);
CREATE TABLE layover.unselected_row (
    table_id integer NOT NULL,
    row_id bigint NOT NULL
);
CREATE TABLE layover.verification (
    table_id integer NOT NULL,
    made_at timestamp with time zone NOT NULL,
    last_entry bigint NOT NULL,
    findings text NOT NULL,
    stamp text DEFAULT ''::text NOT NULL,
    project text DEFAULT ''::text NOT NULL
);
CREATE TABLE layover.withheld (
    table_id integer NOT NULL,
    what text NOT NULL
);
CREATE TABLE layover_shaped.contacts (
    id bigint,
    name text,
    email text,
    row_id bigint,
    batch_number integer,
    batch_group integer,
    result_id text,
    result_referencecode text,
    result_raw_content json,
    status_referencecode text,
    status_subject text,
    status_description text,
    row_exclusion text,
    row_gone timestamp with time zone,
    row_merged_into bigint,
    row_source text,
    row_stamp xid,
    result_action text,
    result_entry bigint,
    batch_first integer,
    batch_last integer
);
CREATE TABLE layover_shaped.matters (
    id bigint,
    contact_id bigint,
    title text,
    row_id bigint,
    batch_number integer,
    batch_group integer,
    result_id text,
    result_referencecode text,
    result_raw_content json,
    status_referencecode text,
    status_subject text,
    status_description text,
    row_exclusion text,
    row_gone timestamp with time zone,
    row_merged_into bigint,
    row_source text,
    row_stamp xid,
    result_action text,
    result_entry bigint,
    batch_first integer,
    batch_last integer
);
CREATE TABLE original.contacts (
    id bigint,
    name text,
    email text,
    row_id bigint CONSTRAINT intake_1_row_id_not_null NOT NULL,
    row_source text DEFAULT 'old'::text,
    row_gone timestamp with time zone
);
CREATE TABLE original.matters (
    id bigint,
    contact_id bigint,
    title text,
    row_id bigint CONSTRAINT intake_2_row_id_not_null NOT NULL,
    row_source text DEFAULT 'old'::text,
    row_gone timestamp with time zone
);
ALTER TABLE stage.contacts ALTER COLUMN row_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME stage.contacts_row_id_seq
    START WITH 4
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE stage.matters ALTER COLUMN row_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME stage.matters_row_id_seq
    START WITH 7
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO layover.deleted_row VALUES (2, 6, '{"id":15,"contact_id":1,"title":"DELETED","row_id":6,"batch_number":0,"batch_group":0,"result_id":null,"result_referencecode":null,"result_raw_content":null,"status_referencecode":null,"status_subject":null,"status_description":null,"row_exclusion":null,"row_gone":null,"row_merged_into":null,"row_source":"old","row_stamp":null,"result_action":null,"result_entry":null,"batch_first":null,"batch_last":null}');
INSERT INTO layover.flyway_schema_history VALUES (0, NULL, '<< Flyway Schema Creation >>', 'SCHEMA', '"layover"', NULL, 'layover', '2027-01-02 17:04:38.572712', 0, true);
INSERT INTO layover.flyway_schema_history VALUES (1, '1', 'staging', 'SQL', 'V1__staging.sql', -251492645, 'layover', '2027-01-02 17:04:38.615238', 106, true);
INSERT INTO layover.flyway_schema_history VALUES (2, '2', 'accounts', 'SQL', 'V2__accounts.sql', -644480285, 'layover', '2027-01-02 17:04:38.781231', 98, true);
INSERT INTO layover.home VALUES (7726257374088734368);
INSERT INTO layover.journal OVERRIDING SYSTEM VALUE VALUES (1, 3, 1, 'create', 'recorded', '2027-01-02 17:04:42.888658+00', 'new', 'contacts', '', NULL, NULL, '099800efc93ff1a9', '{name,email}', '{name,email}', '{"failed": 1, "created": 2}', '{1,2,3}', '{created,created,failed}', NULL, '{1,2,NULL}', NULL, '{"{\"id\":1,\"name\":\"Ann\",\"email\":\"ann@example.org\"}","{\"id\":2,\"name\":\"Bo\",\"email\":\"bo@example.org\"}",NULL}', NULL, NULL, NULL, '{NULL,NULL,SQLITE_CONSTRAINT_NOTNULL}', '{NULL,NULL,"NOT NULL constraint failed: contacts.email"}', '{NULL,NULL,""}', NULL, '785', '11ef50afa9a1e8c0', '787');
INSERT INTO layover.journal OVERRIDING SYSTEM VALUE VALUES (2, 3, 2, 'create', 'recorded', '2027-01-02 17:04:42.959001+00', 'new', 'matters', '', NULL, NULL, 'e0608e7031361b3c', '{contact_id,title}', '{contact_id,title}', '{"blocked": 1, "created": 3}', '{1,3,2,4}', '{created,created,created,blocked}', NULL, '{1,2,3,NULL}', '{"1	FIRST	1	\\N","1	THIRD	1	\\N","2	SECOND	2	\\N",NULL}', '{"{\"id\":1,\"contact_id\":1,\"title\":\"FIRST\"}","{\"id\":2,\"contact_id\":1,\"title\":\"THIRD\"}","{\"id\":3,\"contact_id\":2,\"title\":\"SECOND\"}",NULL}', NULL, NULL, NULL, '{NULL,NULL,NULL,PARENT_NOT_RESTORED}', '{NULL,NULL,NULL,"contact_id refers to a row of contacts that is not restored: \"3\""}', '{NULL,NULL,NULL,""}', NULL, '788', '2132f5424d9aa4a7', '790');
INSERT INTO layover.owner VALUES (true, '{"folder":"/project","token":"e9a2852f-408f-42e3-995f-7eefda2fb143","tables":{"contacts":{"source":"f0ff030d9e46c1eb3473612f72758ea9aaab3d645caf4644718bc5912d322659","from":"aa5af4084f3746bb29a29fd6ccc017a7dd49ca3b79dbeb2ec8fdbcd1ca3c50ce","destination":"3a94527ed3748ff13e01f2df5e5a2dee7f29378d7d299abf0b19d7736f80e087"},"matters":{"source":"f0ff030d9e46c1eb3473612f72758ea9aaab3d645caf4644718bc5912d322659","from":"3e9ae4c1660ed4dafa30e34a82c634880cbe263c06c7dd26e4e68742ee413aa5","destination":"855b29167e0f8dcc690f3d20ac443b52b15dcfee4fdd12aa8478c38d12730cba"}},"files":{}}', 'e9a2852f-408f-42e3-995f-7eefda2fb143 /project');
INSERT INTO layover.playbook_file VALUES ('playbook/10-titles.sql', '961694d4647da45ad9fcf2c3b2e9c84ba1833828187c2fe1c19c20f0d69934df');
INSERT INTO layover.playbook_file VALUES ('inputs', 'cd5c203d0ca02e0c6d28ac6d8a83d4bc486b797eb9dc00de424600ae92cbc8af');
INSERT INTO layover.run OVERRIDING SYSTEM VALUE VALUES (1, 'backup', 'done', '2027-01-02 17:04:39.247775+00', '2027-01-02 17:04:39.754984+00', NULL, NULL, '{"read": 9}', NULL, 0, '{tests@vm}');
INSERT INTO layover.run OVERRIDING SYSTEM VALUE VALUES (2, 'playbook', 'done', '2027-01-02 17:04:40.607569+00', '2027-01-02 17:04:40.912081+00', NULL, NULL, '{"changed": 6}', NULL, 0, '{tests@vm}');
INSERT INTO layover.run OVERRIDING SYSTEM VALUE VALUES (3, 'restore', 'done', '2027-01-02 17:04:42.797769+00', '2027-01-02 17:04:42.993416+00', NULL, NULL, '{}', NULL, 0, '{tests@vm}');
INSERT INTO layover.source_read VALUES (1, '2027-01-02 17:04:39.261207+00', NULL, 0, false, '968e2886f91c38fbbfbfc88592527d7554841a7932533fa34cfbdd878c083e3e', 'aa5598c670c7f9c9ab8594d942390dad96b52631bfb78d060476b9a719365947', '{id,name,email}', 'a96ee7e3ca6219adbd156dc93d7b36b57c642629ea0be68eab1682f149dc8c4f');
INSERT INTO layover.source_read VALUES (2, '2027-01-02 17:04:39.261207+00', NULL, 0, false, 'd19361dc2e3e32ada3b89102fbe9ab5bad8693bd19f4168ec76b1182d447df36', 'aa5598c670c7f9c9ab8594d942390dad96b52631bfb78d060476b9a719365947', '{id,contact_id,title}', 'b4f9a79a4dd140b9b8e7e15753ccaf93bf67cc523b30da7fc213d9be3f75483f');
INSERT INTO layover.staged_table OVERRIDING SYSTEM VALUE VALUES (1, 'contacts', '{"key": ["id"], "origin": "DATABASE", "columns": [{"name": "id", "type": "int8", "folds": [], "declared": "INTEGER", "sourceName": "id"}, {"name": "name", "type": "text", "folds": [], "declared": "TEXT", "sourceName": "name"}, {"name": "email", "type": "text", "folds": [], "declared": "TEXT", "sourceName": "email"}], "emptied": [], "sources": ["old"], "foreignKeys": [], "sourceTable": "contacts"}', '{id,name,email}', 3, '{/project/old.db/contacts}', NULL, NULL, 'sqlite new.db/contacts', 0, NULL, NULL, NULL);
INSERT INTO layover.staged_table OVERRIDING SYSTEM VALUE VALUES (2, 'matters', '{"key": ["id"], "origin": "DATABASE", "columns": [{"name": "id", "type": "int8", "folds": [], "declared": "INTEGER", "sourceName": "id"}, {"name": "contact_id", "type": "int8", "folds": [], "declared": "INTEGER", "sourceName": "contact_id"}, {"name": "title", "type": "text", "folds": [], "declared": "TEXT", "sourceName": "title"}], "emptied": [], "sources": ["old"], "foreignKeys": [{"columns": ["contact_id"], "referred": ["id"], "sourceTable": "contacts"}], "sourceTable": "matters"}', '{id,contact_id,title}', 6, '{/project/old.db/matters}', NULL, NULL, 'sqlite new.db/matters', 0, NULL, NULL, NULL);
INSERT INTO layover_shaped.contacts VALUES (1, 'Ann', 'ann@example.org', 1, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO layover_shaped.contacts VALUES (2, 'Bo', 'bo@example.org', 2, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO layover_shaped.contacts VALUES (3, 'Cy', NULL, 3, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO layover_shaped.matters VALUES (10, 1, 'FIRST', 1, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO layover_shaped.matters VALUES (11, 2, 'SECOND', 2, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO layover_shaped.matters VALUES (12, 1, 'THIRD', 3, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO layover_shaped.matters VALUES (13, 3, 'BLOCKED', 4, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO layover_shaped.matters VALUES (14, 2, 'PARKED', 5, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO layover_shaped.matters VALUES (15, 1, 'DELETED', 6, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO original.contacts VALUES (1, 'Ann', 'ann@example.org', 1, 'old', NULL);
INSERT INTO original.contacts VALUES (2, 'Bo', 'bo@example.org', 2, 'old', NULL);
INSERT INTO original.contacts VALUES (3, 'Cy', NULL, 3, 'old', NULL);
INSERT INTO original.matters VALUES (10, 1, 'first', 1, 'old', NULL);
INSERT INTO original.matters VALUES (11, 2, 'second', 2, 'old', NULL);
INSERT INTO original.matters VALUES (12, 1, 'third', 3, 'old', NULL);
INSERT INTO original.matters VALUES (13, 3, 'blocked', 4, 'old', NULL);
INSERT INTO original.matters VALUES (14, 2, 'parked', 5, 'old', NULL);
INSERT INTO original.matters VALUES (15, 1, 'deleted', 6, 'old', NULL);
INSERT INTO stage.contacts OVERRIDING SYSTEM VALUE VALUES (1, 'Ann', 'ann@example.org', 1, 10, 0, '1', '1', '{"id":1,"name":"Ann","email":"ann@example.org"}', NULL, NULL, '2027-01-02 17:04:42Z run 3: created 1', NULL, NULL, NULL, 'old', '787', 'created', 1, 0, 10);
INSERT INTO stage.contacts OVERRIDING SYSTEM VALUE VALUES (3, 'Cy', NULL, 3, 1, 0, NULL, NULL, NULL, 'SQLITE_CONSTRAINT_NOTNULL', 'NOT NULL constraint failed: contacts.email', '2027-01-02 17:04:42Z run 3: failed: SQLITE_CONSTRAINT_NOTNULL NOT NULL constraint failed: contacts.email', NULL, NULL, NULL, 'old', '787', NULL, NULL, 0, 1);
INSERT INTO stage.contacts OVERRIDING SYSTEM VALUE VALUES (2, 'Bo, edited', 'bo@example.org', 2, 10, 0, '2', '2', '{"id":2,"name":"Bo","email":"bo@example.org"}', NULL, NULL, '2027-01-02 17:04:42Z run 3: created 2', NULL, NULL, NULL, 'old', '787', 'created', 1, 0, 10);
INSERT INTO stage.matters OVERRIDING SYSTEM VALUE VALUES (14, 2, 'PARKED', 5, 1000, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old', NULL, NULL, NULL, NULL, NULL);
INSERT INTO stage.matters OVERRIDING SYSTEM VALUE VALUES (10, 1, 'FIRST', 1, 10, 0, '1', '1', '{"id":1,"contact_id":1,"title":"FIRST"}', NULL, NULL, '2027-01-02 17:04:42Z run 3: created 1', NULL, NULL, NULL, 'old', '775', 'created', 2, 0, 10);
INSERT INTO stage.matters OVERRIDING SYSTEM VALUE VALUES (11, 2, 'SECOND', 2, 10, 0, '3', '3', '{"id":3,"contact_id":2,"title":"SECOND"}', NULL, NULL, '2027-01-02 17:04:42Z run 3: created 3', NULL, NULL, NULL, 'old', '775', 'created', 2, 0, 10);
INSERT INTO stage.matters OVERRIDING SYSTEM VALUE VALUES (12, 1, 'THIRD', 3, 10, 0, '2', '2', '{"id":2,"contact_id":1,"title":"THIRD"}', NULL, NULL, '2027-01-02 17:04:42Z run 3: created 2', NULL, NULL, NULL, 'old', '775', 'created', 2, 0, 10);
INSERT INTO stage.matters OVERRIDING SYSTEM VALUE VALUES (13, 3, 'BLOCKED', 4, 1, 0, NULL, NULL, NULL, 'PARENT_NOT_RESTORED', 'contact_id refers to a row of contacts that is not restored: "3"', '2027-01-02 17:04:42Z run 3: blocked: PARENT_NOT_RESTORED contact_id refers to a row of contacts that is not restored: "3"', NULL, NULL, NULL, 'old', '775', NULL, NULL, 0, 1);
SELECT pg_catalog.setval('layover.call_id_seq', 1, false);
SELECT pg_catalog.setval('layover.hand_edits', 5, true);
SELECT pg_catalog.setval('layover.intake_id_seq', 2, true);
SELECT pg_catalog.setval('layover.journal_id_seq', 2, true);
SELECT pg_catalog.setval('layover.lookup_record_id_seq', 1, false);
SELECT pg_catalog.setval('layover.pending_script_id_seq', 1, false);
SELECT pg_catalog.setval('layover.run_id_seq', 3, true);
SELECT pg_catalog.setval('layover.run_log_id_seq', 1, false);
SELECT pg_catalog.setval('layover.side_effect_id_seq', 1, false);
SELECT pg_catalog.setval('layover.staged_table_id_seq', 2, true);
SELECT pg_catalog.setval('stage.contacts_row_id_seq', 4, false);
SELECT pg_catalog.setval('stage.matters_row_id_seq', 7, false);
ALTER TABLE ONLY layover.acceptance
    ADD CONSTRAINT acceptance_pkey PRIMARY KEY (name);
ALTER TABLE ONLY layover.call
    ADD CONSTRAINT call_pkey PRIMARY KEY (id);
ALTER TABLE ONLY layover.conflict
    ADD CONSTRAINT conflict_pkey PRIMARY KEY (table_id, row_id, side, name);
ALTER TABLE ONLY layover.coverage
    ADD CONSTRAINT coverage_pkey PRIMARY KEY (table_name, filter);
ALTER TABLE ONLY layover.deleted_row
    ADD CONSTRAINT deleted_row_pkey PRIMARY KEY (table_id, row_id);
ALTER TABLE ONLY layover.earlier_holder
    ADD CONSTRAINT earlier_holder_pkey PRIMARY KEY (table_id, row_id);
ALTER TABLE ONLY layover.exclusion
    ADD CONSTRAINT exclusion_pkey PRIMARY KEY (table_id, row_id);
ALTER TABLE ONLY layover.first_version
    ADD CONSTRAINT first_version_pkey PRIMARY KEY (table_id, row_id);
ALTER TABLE ONLY layover.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);
ALTER TABLE ONLY layover.hand_edit
    ADD CONSTRAINT hand_edit_pkey PRIMARY KEY (table_id, row_id, name);
ALTER TABLE ONLY layover.hand_link
    ADD CONSTRAINT hand_link_pkey PRIMARY KEY (table_id, row_id);
ALTER TABLE ONLY layover.handover
    ADD CONSTRAINT handover_pkey PRIMARY KEY (is_only);
ALTER TABLE ONLY layover.incremental_read
    ADD CONSTRAINT incremental_read_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY layover.intake
    ADD CONSTRAINT intake_pkey PRIMARY KEY (id);
ALTER TABLE ONLY layover.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (id);
ALTER TABLE ONLY layover.kept_value
    ADD CONSTRAINT kept_value_pkey PRIMARY KEY (table_id, row_id, field);
ALTER TABLE ONLY layover.last_check
    ADD CONSTRAINT last_check_pkey PRIMARY KEY (is_only);
ALTER TABLE ONLY layover.lookup_record
    ADD CONSTRAINT lookup_record_pkey PRIMARY KEY (id);
ALTER TABLE ONLY layover.owner
    ADD CONSTRAINT owner_pkey PRIMARY KEY (is_only);
ALTER TABLE ONLY layover.pending_script
    ADD CONSTRAINT pending_script_pkey PRIMARY KEY (id);
ALTER TABLE ONLY layover.playbook_absent
    ADD CONSTRAINT playbook_absent_pkey PRIMARY KEY (table_id, row_id);
ALTER TABLE ONLY layover.playbook_file
    ADD CONSTRAINT playbook_file_pkey PRIMARY KEY (name);
ALTER TABLE ONLY layover.playbook_object
    ADD CONSTRAINT playbook_object_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY layover.playbook_row
    ADD CONSTRAINT playbook_row_pkey PRIMARY KEY (table_id, key);
ALTER TABLE ONLY layover.progress
    ADD CONSTRAINT progress_pkey PRIMARY KEY (is_only);
ALTER TABLE ONLY layover.question
    ADD CONSTRAINT question_pkey PRIMARY KEY (ref);
ALTER TABLE ONLY layover.resent_row
    ADD CONSTRAINT resent_row_pkey PRIMARY KEY (table_id, row_id);
ALTER TABLE ONLY layover.run_log
    ADD CONSTRAINT run_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY layover.run
    ADD CONSTRAINT run_pkey PRIMARY KEY (id);
ALTER TABLE ONLY layover.run_step
    ADD CONSTRAINT run_step_pkey PRIMARY KEY (run_id, number);
ALTER TABLE ONLY layover.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (procedure);
ALTER TABLE ONLY layover.scheduled_task
    ADD CONSTRAINT scheduled_task_pkey PRIMARY KEY (task_name, task_instance);
ALTER TABLE ONLY layover.source_check
    ADD CONSTRAINT source_check_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY layover.source_read
    ADD CONSTRAINT source_read_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY layover.staged_table
    ADD CONSTRAINT staged_table_name_key UNIQUE (name);
ALTER TABLE ONLY layover.staged_table
    ADD CONSTRAINT staged_table_pkey PRIMARY KEY (id);
ALTER TABLE ONLY layover.unread_table
    ADD CONSTRAINT unread_table_pkey PRIMARY KEY (source, name);
ALTER TABLE ONLY layover.unrefreshed_row
    ADD CONSTRAINT unrefreshed_row_pkey PRIMARY KEY (table_id, row_id);
ALTER TABLE ONLY layover.unselected_row
    ADD CONSTRAINT unselected_row_pkey PRIMARY KEY (table_id, row_id);
ALTER TABLE ONLY layover.verification
    ADD CONSTRAINT verification_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY layover.withheld
    ADD CONSTRAINT withheld_pkey PRIMARY KEY (table_id, what);
ALTER TABLE ONLY original.contacts
    ADD CONSTRAINT layover_2462c7efb788_key PRIMARY KEY (row_id);
ALTER TABLE ONLY original.matters
    ADD CONSTRAINT layover_873dd3a9e981_key PRIMARY KEY (row_id);
ALTER TABLE ONLY stage.contacts
    ADD CONSTRAINT layover_2462c7efb788_stage_key PRIMARY KEY (row_id);
ALTER TABLE ONLY stage.matters
    ADD CONSTRAINT layover_873dd3a9e981_stage_key PRIMARY KEY (row_id);
CREATE INDEX flyway_schema_history_s_idx ON layover.flyway_schema_history USING btree (success);
CREATE INDEX journal_run_id_table_id_idx ON layover.journal USING btree (run_id, table_id);
CREATE INDEX journal_state_idx ON layover.journal USING btree (state) WHERE (state = ANY (ARRAY['open'::text, 'committed'::text]));
CREATE INDEX journal_table_id_idx ON layover.journal USING btree (table_id) WHERE ((tally -> 'collapsed'::text) IS NOT NULL);
CREATE INDEX journal_undoes_idx ON layover.journal USING btree (undoes) WHERE (undoes IS NOT NULL);
CREATE INDEX record_owner_result_id_idx ON layover.record_owner USING hash (result_id);
CREATE INDEX run_log_run_id_idx ON layover.run_log USING btree (run_id);
CREATE INDEX side_effect_destination_destination_table_result_id_idx ON layover.side_effect USING btree (destination, destination_table, result_id);
CREATE INDEX side_effect_entry_id_idx ON layover.side_effect USING btree (entry_id);
CREATE INDEX layover_2462c7efb788_merged ON stage.contacts USING btree (row_merged_into) WHERE (row_merged_into IS NOT NULL);
CREATE INDEX layover_873dd3a9e981_merged ON stage.matters USING btree (row_merged_into) WHERE (row_merged_into IS NOT NULL);
CREATE TRIGGER layover_edit BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON original.contacts FOR EACH STATEMENT WHEN (layover.by_hand()) EXECUTE FUNCTION layover.refuse_edit();
CREATE TRIGGER layover_edit BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON original.matters FOR EACH STATEMENT WHEN (layover.by_hand()) EXECUTE FUNCTION layover.refuse_edit();
CREATE TRIGGER layover_count AFTER DELETE OR UPDATE ON stage.contacts FOR EACH STATEMENT WHEN (layover.by_hand()) EXECUTE FUNCTION layover.count_edit();
CREATE TRIGGER layover_count AFTER DELETE OR UPDATE ON stage.matters FOR EACH STATEMENT WHEN (layover.by_hand()) EXECUTE FUNCTION layover.count_edit();
CREATE TRIGGER layover_delete AFTER DELETE ON stage.contacts REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT WHEN (layover.by_hand()) EXECUTE FUNCTION layover.remember_deleted('1');
CREATE TRIGGER layover_delete AFTER DELETE ON stage.matters REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT WHEN (layover.by_hand()) EXECUTE FUNCTION layover.remember_deleted('2');
CREATE TRIGGER layover_insert AFTER INSERT ON stage.contacts FOR EACH ROW WHEN ((layover.by_hand() AND (new.result_id <> ''::text))) EXECUTE FUNCTION layover.remember_link('1');
CREATE TRIGGER layover_insert AFTER INSERT ON stage.matters FOR EACH ROW WHEN ((layover.by_hand() AND (new.result_id <> ''::text))) EXECUTE FUNCTION layover.remember_link('2');
CREATE TRIGGER layover_link AFTER UPDATE OF result_id ON stage.contacts FOR EACH ROW WHEN ((layover.by_hand() AND (COALESCE(old.result_id, ''::text) <> COALESCE(new.result_id, ''::text)))) EXECUTE FUNCTION layover.remember_link('1');
CREATE TRIGGER layover_link AFTER UPDATE OF result_id ON stage.matters FOR EACH ROW WHEN ((layover.by_hand() AND (COALESCE(old.result_id, ''::text) <> COALESCE(new.result_id, ''::text)))) EXECUTE FUNCTION layover.remember_link('2');
CREATE TRIGGER layover_linked AFTER UPDATE ON stage.contacts FOR EACH ROW WHEN (((old.result_id <> ''::text) AND (COALESCE(old.result_action, 'matched'::text) = 'matched'::text) AND (COALESCE(current_setting('layover.writing'::text, true), ''::text) = ''::text))) EXECUTE FUNCTION layover.remember_edit('1');
CREATE TRIGGER layover_linked AFTER UPDATE ON stage.matters FOR EACH ROW WHEN (((old.result_id <> ''::text) AND (COALESCE(old.result_action, 'matched'::text) = 'matched'::text) AND (COALESCE(current_setting('layover.writing'::text, true), ''::text) = ''::text))) EXECUTE FUNCTION layover.remember_edit('2');
CREATE TRIGGER layover_truncate BEFORE TRUNCATE ON stage.contacts FOR EACH STATEMENT EXECUTE FUNCTION layover.refuse_truncate();
CREATE TRIGGER layover_truncate BEFORE TRUNCATE ON stage.matters FOR EACH STATEMENT EXECUTE FUNCTION layover.refuse_truncate();
ALTER TABLE ONLY layover.archived_result
    ADD CONSTRAINT archived_result_run_id_fkey FOREIGN KEY (run_id) REFERENCES layover.run(id);
ALTER TABLE ONLY layover.conflict
    ADD CONSTRAINT conflict_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.deleted_row
    ADD CONSTRAINT deleted_row_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.earlier_holder
    ADD CONSTRAINT earlier_holder_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.exclusion
    ADD CONSTRAINT exclusion_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.first_version
    ADD CONSTRAINT first_version_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.hand_edit
    ADD CONSTRAINT hand_edit_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.hand_link
    ADD CONSTRAINT hand_link_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.incremental_read
    ADD CONSTRAINT incremental_read_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.journal
    ADD CONSTRAINT journal_run_id_fkey FOREIGN KEY (run_id) REFERENCES layover.run(id);
ALTER TABLE ONLY layover.journal
    ADD CONSTRAINT journal_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.kept_value
    ADD CONSTRAINT kept_value_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.lookup_record
    ADD CONSTRAINT lookup_record_run_id_fkey FOREIGN KEY (run_id) REFERENCES layover.run(id);
ALTER TABLE ONLY layover.pending_script
    ADD CONSTRAINT pending_script_run_id_fkey FOREIGN KEY (run_id) REFERENCES layover.run(id);
ALTER TABLE ONLY layover.pending_script
    ADD CONSTRAINT pending_script_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.playbook_absent
    ADD CONSTRAINT playbook_absent_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.playbook_row
    ADD CONSTRAINT playbook_row_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.prior_record
    ADD CONSTRAINT prior_record_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.resent_row
    ADD CONSTRAINT resent_row_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.run_log
    ADD CONSTRAINT run_log_run_id_fkey FOREIGN KEY (run_id) REFERENCES layover.run(id);
ALTER TABLE ONLY layover.run_step
    ADD CONSTRAINT run_step_run_id_fkey FOREIGN KEY (run_id) REFERENCES layover.run(id);
ALTER TABLE ONLY layover.run
    ADD CONSTRAINT run_undoes_fkey FOREIGN KEY (undoes) REFERENCES layover.run(id);
ALTER TABLE ONLY layover.side_effect
    ADD CONSTRAINT side_effect_entry_id_fkey FOREIGN KEY (entry_id) REFERENCES layover.journal(id) ON DELETE CASCADE;
ALTER TABLE ONLY layover.source_check
    ADD CONSTRAINT source_check_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.source_read
    ADD CONSTRAINT source_read_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.unclaimed_file
    ADD CONSTRAINT unclaimed_file_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.unrefreshed_row
    ADD CONSTRAINT unrefreshed_row_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.unselected_row
    ADD CONSTRAINT unselected_row_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.verification
    ADD CONSTRAINT verification_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
ALTER TABLE ONLY layover.withheld
    ADD CONSTRAINT withheld_table_id_fkey FOREIGN KEY (table_id) REFERENCES layover.staged_table(id);
