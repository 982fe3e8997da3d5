-- schema.sql in MariaDB's types, filled from what export.sql wrote.
set time_zone = '+00:00', foreign_key_checks = 0;
alter database character set utf8mb4;

create table contacts (
  id bigint auto_increment primary key,
  name text not null, email text not null, phone text, created_at timestamp not null);
create table matters (
  id bigint auto_increment primary key, contact_id bigint not null,
  title text not null, status text not null, budget decimal(12, 2), opened_on date not null,
  foreign key (contact_id) references contacts (id));
create table tasks (
  id bigint auto_increment primary key, matter_id bigint not null,
  subject text not null, notes text, done boolean not null, minutes int, updated_at timestamp not null,
  foreign key (matter_id) references matters (id));

load data local infile 'text/contacts' into table contacts;
load data local infile 'text/matters' into table matters;
load data local infile 'text/tasks' into table tasks;

-- Writes every page out, so that the server is idle during the runs.
flush tables contacts, matters, tasks for export;
unlock tables;
analyze table contacts, matters, tasks;
