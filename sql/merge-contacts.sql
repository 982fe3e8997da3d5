-- Merges each contact into the first with the same email and a name that is alike. For the practice model.
-- Colleagues may share an address, so both have to fit. A contact that has been restored is left alone.
create extension if not exists pg_trgm schema public;
update contacts d
set row_merged_into = m.survivor
from (
  select b.row_id, min(a.row_id) as survivor
  from contacts a join contacts b on lower(btrim(a.email)) = lower(btrim(b.email)) and a.row_id < b.row_id
  where btrim(a.email) <> '' and similarity(a.name, b.name) >= 0.5 and a.row_exclusion is null and a.row_merged_into is null
  group by b.row_id) m
where d.row_id = m.row_id and d.row_merged_into is null and coalesce(d.result_id, '') = '';
