-- Sends open matters, and their tasks, before the others. For the practice model.
update matters set batch_group = case when lower(btrim(status)) = 'open' then 0 else 1 end;
update tasks t set batch_group = m.batch_group from matters m where m.id = t.matter_id and m.row_source = t.row_source;
