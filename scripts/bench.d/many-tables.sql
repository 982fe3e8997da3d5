-- 500 tables of twelve columns, each of which refers to an earlier one. With side=legacy they have
-- short names, no foreign keys and 200 rows each. With side=modern they have long names and no rows.
create temp view tables as
select row_number() over w as n, a.short || b.short as short, a.long || '_' || b.long as long,
  first_value(a.short || b.short) over w as parent_short, first_value(a.long || '_' || b.long) over w as parent_long
from unnest(
  '{Cust,Supp,Emp,Prod,Inv,Ord,Proj,Dept,Acct,Veh,Asset,Contr,Claim,Loan,Course,Room,Ship,Policy,Grant,Tenant,Batch,Permit,Survey,Donor,Route}'::text[],
  '{customer,supplier,employee,product,invoice,order,project,department,account,vehicle,asset,contract,claim,loan,course,room,shipment,policy,grant,tenant,batch,permit,survey,donor,route}'::text[]) a(short, long),
  unnest(
  '{Hdr,Note,Addr,Doc,Pmt,Cat,Hist,Msg,Task,Appt,Rate,Budget,Review,Tag,Limit,Sched,Audit,Alert,Bonus,Quota}'::text[],
  '{headers,notes,addresses,documents,payments,categories,histories,messages,tasks,appointments,rates,budgets,reviews,tags,limits,schedules,audits,alerts,bonuses,quotas}'::text[]) with ordinality b(short, long, position)
window w as (partition by a.short order by position);

select format($$
  create table "tbl%1$s" ("%1$sID" int primary key, "%2$s" int, "Nm" text, "Descr" text, "RefNo" text, "EMail" text, "Tel" text,
    "Stat" text, "Amt" numeric(10, 2), "DtCreated" text, "ActiveFlg" char(1), "Qty" int);
  insert into "tbl%1$s" select i, 1 + i %% 50, 'Name ' || md5(i::text), 'About ' || md5((i + 1)::text), 'R' || i, 'p' || i || '@example.org', '01632 96' || 1000 + i,
    (array['O', 'C', 'D'])[1 + i %% 3], i * 1.25, to_char(date '2020-01-01' + i, 'DD/MM/YYYY'), (array['Y', 'N'])[1 + i %% 2], i %% 17 from generate_series(1, 200) i$$,
  short, case n when 1 then 'SortNo' else parent_short || 'ID' end)
from tables where :'side' = 'legacy' \gexec

select format($$
  create table %I (id serial primary key, %s, name text not null, description text, reference text, email text, phone text,
    status text check (status in ('open', 'closed', 'draft')), amount numeric(12, 2), created_on date, is_active boolean, quantity int)$$,
  long, case n when 1 then 'position int' else format('%I int references %I', rtrim(parent_long, 's') || '_id', parent_long) end)
from tables where :'side' = 'modern' order by n \gexec
