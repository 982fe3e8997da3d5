-- The old practice system of an invented law firm. It checked very little.
create table Users (UserId integer primary key, FullName text, Email text, SupervisorId integer references Users);
create table Contacts (ContactId integer primary key, Name text, Email text, Phone text);
create table Matters (
  MatterId integer primary key, ContactId integer references Contacts, OwnerId integer references Users,
  Title text, Status text, Budget numeric, OpenedOn date);
create table Tasks (
  TaskId integer primary key, MatterId integer references Matters, AssigneeId integer references Users,
  Subject text, Done boolean, Minutes integer);

create temp table n as with recursive n(i) as (values (1) union all select i + 1 from n where i < 600) select i from n;

insert into Users
select i, case when i = 8 then 'Managing Partner' when i > 5 then 'Partner ' || (i - 5) else 'Associate ' || i end,
       'user' || i || '@firm.example', case when i < 6 then 6 + i % 2 when i < 8 then 8 end
from n where i <= 8;

insert into Contacts
select i, (json_array('Alder', 'Birch', 'Cedar', 'Elm', 'Hazel', 'Larch', 'Maple', 'Rowan') ->> (i % 8)) || ' ' ||
          (json_array('Freight', 'Foods', 'Holdings', 'Studios', 'Works') ->> (i % 5)),
       case when i % 13 = 0 then null else 'office' || i || '@client.example' end, '555-01' || printf('%02d', i)
from n where i <= 40;

insert into Matters
select i, 1 + i * 7 % 40, 1 + i % 8,
       (json_array('Lease review', 'Supply contract', 'Trade mark', 'Employment claim') ->> (i % 4)) || ' ' || i,
       case when i % 29 = 0 then 'OPEN ' when i % 3 = 0 then 'closed' else 'open' end,
       500 + i * 125.5, date('2021-01-04', '+' || (i * 9) || ' days')
from n where i <= 120;

-- Two tasks are left from a matter that was deleted.
insert into Tasks
select i, case when i % 300 = 0 then 999 else 1 + i * i % 113 end, case when i % 6 > 0 then 1 + i % 8 end,
       json_array('Draft letter', 'Call client', 'File papers', 'Review documents') ->> (i % 4), i % 3 = 0, 15 * (1 + i % 8)
from n;
