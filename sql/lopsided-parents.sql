-- The ten parents with most rows. One thread sends all of a parent's.
select :"column", count(*) as rows, round(100.0 * count(*) / sum(count(*)) over (), 1) as percent
from :"table"
where :"column" is not null
group by 1
order by 2 desc, 1
limit 10;
