-- Parks the rows that have a value in a column and are not restored. Only --batch 1000 takes them.
update :"table" set batch_number = 1000 where :"column"::text = :'value' and coalesce(result_id, '') = '';
