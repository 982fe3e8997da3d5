-- An invented service desk, with tables named as ServiceNow's are.
create table sys_user (sys_id text primary key, name text, email text);
create table sys_user_group (sys_id text primary key, name text);
create table incident (
  sys_id text primary key, number text, short_description text, state text, caller_id text, assigned_to text, assignment_group text,
  opened_at datetime, u_building text);
create table sys_journal_field (sys_id text primary key, element_id text, element text, value text, sys_created_on datetime);
create table sys_attachment (sys_id text primary key, table_sys_id text, file_name text, content blob);
create temp table n as with recursive n(i) as (values (1) union all select i + 1 from n where i < 60) select i from n;
insert into sys_user select 'u' || i, 'User ' || i, 'user' || i || '@desk.example' from n where i <= 10;
insert into sys_user_group values ('g0', 'Network'), ('g1', 'Workplace');
insert into incident
select 'i' || i, 'INC000' || (1000 + i), (json_array('Printer jam', 'No network', 'Password reset') ->> (i % 3)) || ' ' || i,
  json_array('1', '2', '7') ->> (i % 3), 'u' || (1 + i % 7), 'u' || (8 + i % 3), 'g' || (i % 2), datetime('2025-01-06 09:00', '+' || i || ' days'), 'Building ' || (1 + i % 4)
from n where i <= 20;
insert into sys_journal_field
select 'j' || i, 'i' || (1 + i % 20), case when i > 40 then 'work_notes' else 'comments' end, 'Update ' || i, datetime('2025-02-01 09:00', '+' || i || ' hours') from n;
insert into sys_attachment select 'a' || i, 'i' || (2 * i), 'log-' || i || '.txt', cast('Log ' || i as blob) from n where i <= 10;
