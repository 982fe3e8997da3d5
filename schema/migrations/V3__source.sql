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
  removed_keys text[] not null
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
