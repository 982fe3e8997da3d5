-- Time zones.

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
