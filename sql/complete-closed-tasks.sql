-- Marks the tasks of closed matters as done. For the practice model.
update tasks t set done = true
from matters m
where m.id = t.matter_id and m.row_source = t.row_source and lower(btrim(m.status)) = 'closed' and layover.plain_flag(t.done::text) is distinct from '1';
