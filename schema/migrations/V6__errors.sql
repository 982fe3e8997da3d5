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
