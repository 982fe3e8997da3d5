-- The firm's new system. It makes its own keys, and it is strict.
create table users (
  id integer primary key autoincrement, full_name text not null, email text not null unique,
  supervisor_id integer references users);
create table contacts (id integer primary key autoincrement, name text not null, email text not null, phone text);
create table matters (
  id integer primary key autoincrement, contact_id integer not null references contacts,
  owner_id integer not null references users, title text not null,
  status text not null constraint status_is_open_or_closed check (status in ('open', 'closed')),
  budget numeric, opened_on date not null);
create table tasks (
  id integer primary key autoincrement, matter_id integer not null references matters,
  assignee_id integer references users, subject text not null, done boolean not null, minutes integer);

insert into sqlite_sequence values ('users', 100), ('contacts', 1000), ('matters', 5000), ('tasks', 90000);
