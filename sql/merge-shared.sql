-- Merges each row that failed with MATCH_SHARED into the row that has its record, and shows the values that are then not sent.
-- Run it only where such rows are true duplicates. To take one merge back, set its row_merged_into to null.
with merged as (
  update :"table" d
  set row_merged_into = s.row_id
  from :"table" s
  where d.status_referencecode = 'MATCH_SHARED' and d.row_merged_into is null and coalesce(d.result_id, '') = ''
    and s.row_id = substring(d.status_subject from ': "row_id (\d{1,18})"$')::bigint and s.row_id <> d.row_id
  returning d.row_id, s.row_id as merged_into, s.result_id, to_jsonb(d.*) as own, to_jsonb(s.*) as other)
select row_id, merged_into, result_id,
  (select jsonb_object_agg(key, value) from jsonb_each(own)
   where value not in ('null', other -> key)
     and key !~ '^(row_(id|exclusion|gone|merged_into|source|stamp)|batch_(number|group|first|last)|result_(id|referencecode|raw_content|action|entry)|status_(referencecode|subject|description))$') as not_sent
from merged
order by row_id;
