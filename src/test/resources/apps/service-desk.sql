-- The sample of the model service-desk, for SQLite. Its people are invented.
create table organisations (id integer primary key, name text, website text);
insert into organisations values (1, 'Alder Freight', 'https://alder.example');

create table users (id integer primary key, user_name text, name text, first_name text, last_name text, email text, active boolean);
insert into users values
  (1, 'ada', 'Ada Reed', 'Ada', 'Reed', 'ada@desk.example', true),
  (2, 'bo', 'Bo Núñez', 'Bo', 'Núñez', 'bo@desk.example', true),
  (3, 'cy', 'Cy Left', 'Cy', 'Left', 'cy@desk.example', false);

create table groups (id integer primary key, name text);
insert into groups values (1, 'Second line');
create table group_members (id integer primary key, group_id integer, user_id integer);
insert into group_members values (1, 1, 1), (2, 1, 2);

create table projects (id integer primary key, key text, name text, description text, is_public boolean);
insert into projects values (1, 'desk', 'desk', 'Everyday requests', false), (2, 'network', 'network', null, true);
create table memberships (id integer primary key, project_id integer, user_id integer, role text);
insert into memberships values (1, 1, 1, 'manager'), (2, 1, 2, 'agent'), (3, 1, 3, 'reporter'), (4, 2, 1, 'agent');
create table categories (id integer primary key, project_id integer, name text);
insert into categories values (1, 1, 'Hardware');
create table milestones (id integer primary key, project_id integer, name text, description text, due_on date, done boolean);
insert into milestones values (1, 1, 'Office move', 'Second floor', '2026-03-31', true), (2, 1, 'Next', null, null, false);
create table tags (id integer primary key, project_id integer, name text, colour text, description text);
insert into tags values (1, 1, 'printer', '#aa3300', 'Paper and toner'), (2, 1, 'remote', '#0033aa', null);

create table incidents (
  id integer primary key, project_id integer, title text, description text, status text, priority text, caller_id integer,
  assignee_id integer, parent_id integer, category_id integer, milestone_id integer, due_on date, estimated_minutes numeric);
insert into incidents values
  (1, 1, 'Move the printers', 'All three, by Friday', 'open', 'normal', 1, 2, null, 1, null, null, 90),
  (2, 1, 'Printer "A" & <B> {x}', 'Ünïcödé, a quote '' and 100%', 'closed', 'normal', 3, 1, 1, 1, 1, null, null),
  (3, 1, 'Same words', 'Twice', 'open', 'high', 2, null, null, null, null, '2030-02-28', null),
  (4, 1, 'Same words', 'Twice', 'open', 'high', 2, null, null, null, null, '2030-02-28', null),
  (5, 2, 'Switch is down', null, 'closed', 'normal', 1, 1, null, null, null, null, null);

create table comments (id integer primary key, incident_id integer, author_id integer, body text, internal boolean);
insert into comments values
  (1, 1, 2, 'On it', false), (2, 1, 1, 'Thanks', false), (3, 1, 1, 'Thanks', false), (9, 2, 3, 'Ninth', false), (10, 2, 1, 'Tenth', false);

create table incident_tags (id integer primary key, incident_id integer, tag_id integer);
insert into incident_tags values (1, 1, 1), (2, 1, 2), (3, 2, 1);
create table watchers (id integer primary key, incident_id integer, user_id integer);
insert into watchers values (1, 3, 1);
create table links (id integer primary key, incident_id integer, type text, other_id integer);
insert into links values (1, 3, 'blocks', 4);
create table time_entries (id integer primary key, project_id integer, incident_id integer, user_id integer, worked_on date, minutes numeric, activity text, description text);
insert into time_entries values (1, 1, 1, 2, '2026-01-15', 45, 'Development', 'Cabling'), (2, 1, 1, 1, '2026-01-16', 20, 'Design', null);
create table custom_fields (id integer primary key, incident_id integer, name text, value text);
insert into custom_fields values (1, 1, 'Asset', 'PR-0042'), (2, 1, 'Site', 'Leeds');
