-- Lists the statements that make a database's objects again, with the search path empty. Step 1 comes before the rows
-- are loaded and step 2 after. Step 0 names the objects that these statements cannot make.
with schemas as (select oid, nspname from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema'),
of_extensions as (select classid, objid from pg_depend where deptype = 'e'),
relations as (
  select c.*, c.oid::regclass::text as name from pg_class c
  where relnamespace in (select oid from schemas) and (c.tableoid, c.oid) not in (table of_extensions)),
types as (
  select t.*, format_type(t.oid, null) as name from pg_type t
  where typnamespace in (select oid from schemas) and (t.tableoid, t.oid) not in (table of_extensions)),
routines as (
  select p.* from pg_proc p where pronamespace in (select oid from schemas) and (p.tableoid, p.oid) not in (table of_extensions)),
sequences as (
  select r.oid, r.name, d.deptype = 'i' as is_identity, d.refobjid, d.refobjsubid, format_type(seqtypid, null) as type,
    format('increment %s minvalue %s maxvalue %s start %s %s', seqincrement, seqmin, seqmax, seqstart, case when seqcycle then 'cycle' end) as options
  from relations r join pg_sequence on seqrelid = r.oid
    left join pg_depend d on (d.classid, d.objid, d.refclassid) = ('pg_class'::regclass, r.oid, 'pg_class'::regclass) and d.deptype in ('a', 'i')),
columns as (
  select a.*, t.typstorage, concat(
      format('%I %s', attname, format_type(atttypid, atttypmod)),
      case when attcollation <> t.typcollation then ' collate ' || attcollation::regcollation end,
      case when attidentity <> '' then format(' generated %s as identity (%s)', case attidentity when 'a' then 'always' else 'by default' end, s.options)
           when attgenerated <> '' then format(' generated always as (%s) %s', pg_get_expr(adbin, adrelid), case attgenerated when 's' then 'stored' end)
           else ' default ' || pg_get_expr(adbin, adrelid) end,
      case when attnotnull then ' not null' end) as definition
  from pg_attribute a join pg_type t on t.oid = atttypid
    left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
    left join sequences s on s.is_identity and (s.refobjid, s.refobjsubid) = (attrelid, attnum)
  where attrelid in (select oid from relations where relkind in ('r', 'c', 'v', 'm')) and attnum > 0 and not attisdropped),
column_lists as (select attrelid, string_agg(definition, ', ' order by attnum) as list from columns group by 1),
statements (step, rank, oid, statement) as (
  select 0, 0, oid, name || ' (a partitioned, inheriting or foreign table)' from relations
  where relkind in ('p', 'f') or (relkind = 'r' and oid in (select inhrelid from pg_inherits))
  union all select 0, 0, oid, proname || ' (an aggregate)' from routines where prokind not in ('f', 'p')
  union all select 0, 0, oid, name || ' (a range type)' from types where typtype = 'r'
  union all select 0, 0, oid, rulename || ' (a rule)' from pg_rewrite where ev_class in (select oid from relations) and rulename <> '_RETURN'
  union all select 0, 0, oid, polname || ' (a policy)' from pg_policy
  union all select 0, 0, o.oid, oprname || ' (an operator)' from pg_operator o
  where oprnamespace in (select oid from schemas) and (o.tableoid, o.oid) not in (table of_extensions)
  union all select 0, 0, c.oid, collname || ' (a collation)' from pg_collation c
  where collnamespace in (select oid from schemas) and (c.tableoid, c.oid) not in (table of_extensions)

  union all select 1, 0, oid, format('create schema if not exists %I', nspname) from schemas
  union all select 1, 1, e.oid, format('create extension if not exists %I schema %I', extname, nspname)
  from pg_extension e join schemas s on s.oid = extnamespace
  union all select 1, 2, oid, format('create type %s as enum (%s)', name,
    (select string_agg(quote_literal(enumlabel), ', ' order by enumsortorder) from pg_enum where enumtypid = t.oid))
  from types t where typtype = 'e'
  union all select 1, 2, oid, concat(format('create domain %s as %s', name, format_type(typbasetype, typtypmod)), ' default ' || typdefault,
    case when typnotnull then ' not null' end,
    (select string_agg(format(' constraint %I %s', conname, pg_get_constraintdef(c.oid)), '') from pg_constraint c where contypid = t.oid and contype = 'c'))
  from types t where typtype = 'd'
  union all select 1, 2, oid, format('create type %s as (%s)', name, list) from relations left join column_lists on attrelid = oid where relkind = 'c'
  union all select 1, 2, oid, format('create sequence %s as %s %s', name, type, options) from sequences where is_identity is not true
  union all select 1, 3, oid, pg_get_functiondef(oid) from routines where prokind in ('f', 'p')
  union all select 1, 4, oid, concat(format('create %s table %s (%s)', case relpersistence when 'u' then 'unlogged' end, name, list),
    ' with (' || array_to_string(reloptions, ', ') || ')')
  from relations left join column_lists on attrelid = oid where relkind = 'r'
  union all select 1, 5, attrelid, format('alter table %s alter %I set storage %s', attrelid::regclass, attname,
    case attstorage when 'p' then 'plain' when 'e' then 'external' when 'm' then 'main' else 'extended' end)
  from columns where attstorage <> typstorage

  union all select 2, case contype when 'f' then 2 else 0 end, oid,
    format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
  from pg_constraint where conrelid in (select oid from relations) and contype in ('p', 'u', 'c', 'x', 'f')
  union all select 2, 1, indexrelid, pg_get_indexdef(indexrelid) from pg_index
  where indrelid in (select oid from relations) and indexrelid not in (select conindid from pg_constraint where contype in ('p', 'u', 'x'))
  union all select 2, 3, oid, format('create %s view %s as %s', case relkind when 'm' then 'materialized' end, name, pg_get_viewdef(oid))
  from relations where relkind in ('v', 'm')
  union all select 2, 4, oid, concat(pg_get_triggerdef(oid), case tgenabled when 'D' then format('; alter table %s disable trigger %I', tgrelid::regclass, tgname) end)
  from pg_trigger where tgrelid in (select oid from relations) and not tgisinternal
  union all select 2, 5, oid, format('alter sequence %s owned by %s.%I', name, attrelid::regclass, attname)
  from sequences join columns on (attrelid, attnum) = (refobjid, refobjsubid) where not is_identity
  union all select 2, 5, oid, format('select setval(%s, %s)',
    case when is_identity then format('pg_get_serial_sequence(%L, %L)', attrelid::regclass, attname) else quote_literal(name) end, pg_sequence_last_value(oid))
  from sequences left join columns on (attrelid, attnum) = (refobjid, refobjsubid) where pg_sequence_last_value(oid) is not null
  union all select 2, 6, oid, format('comment on %s %s is %L',
    case when objsubid > 0 then 'column' when relkind = 'v' then 'view' when relkind = 'm' then 'materialized view' else 'table' end,
    name || coalesce('.' || quote_ident(attname), ''), description)
  from relations join pg_description on (classoid, objoid) = ('pg_class'::regclass, oid) left join columns on (attrelid, attnum) = (oid, objsubid)
  where relkind in ('r', 'v', 'm'))
select step, statement from statements order by step, rank, oid
