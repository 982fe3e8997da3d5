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
  is_limited boolean not null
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
