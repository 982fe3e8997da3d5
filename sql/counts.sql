-- A table's rows by batch and state.
select batch_number, layover.state(t.*) as state, count(*) as rows
from :"table" t
group by 1, 2
order by 1, 2;
