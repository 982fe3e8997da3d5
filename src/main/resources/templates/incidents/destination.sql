-- The new service desk.
create table users (id integer primary key autoincrement, name text not null, email text not null unique);
create table teams (id integer primary key autoincrement, name text not null unique);
create table tickets (
  id integer primary key autoincrement, number text not null unique, title text not null, status text not null check (status in ('new', 'open', 'closed')),
  caller_id integer not null references users, assignee_id integer references users, team_id integer references teams, opened_at datetime);
create table comments (id integer primary key autoincrement, ticket_id integer not null references tickets, body text not null, internal boolean not null, created_at datetime);
create table attachments (id integer primary key autoincrement, ticket_id integer not null references tickets, name text not null, content blob);
