-- Each value of a table that differs from what was backed up.
select s.row_id, f.key as "column", f.value #>> '{}' as original, to_jsonb(s.*) ->> f.key as staged
from stage.:"table" s join original.:"table" o using (row_id), jsonb_each(to_jsonb(o.*)) f
where f.value is distinct from to_jsonb(s.*) -> f.key
order by 1, 2;
