-- Rows whose column refers to no row of the parent table.
select c.row_id, c.:"column"
from :"table" c
where c.:"column" is not null
  and not exists (select from :"parent" p where p.:"key"::text = c.:"column"::text
    and (p.row_source = c.row_source or c.row_source not in (select distinct row_source from :"parent")))
order by c.row_id;
