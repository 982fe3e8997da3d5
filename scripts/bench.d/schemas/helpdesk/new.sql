-- Invented: Deskharbour, a modern IT service desk web application.

create table teams (
  id integer primary key,
  name text not null unique,
  inbox_address text
);

create table agents (
  id integer primary key,
  name text not null,
  email text not null unique,
  team_id integer references teams (id),
  role text not null default 'agent' check (role in ('agent', 'supervisor', 'admin')),
  active boolean not null default true,
  signature text,
  two_factor_enabled boolean not null default false
);

create table departments (
  id integer primary key,
  name text not null unique,
  cost_centre text,
  head_id integer references requesters (id)
);

create table requesters (
  id integer primary key,
  full_name text not null,
  email text not null unique,
  username text,
  job_title text,
  desk_phone text,
  mobile_phone text,
  department_id integer references departments (id),
  manager_id integer references requesters (id),
  is_vip boolean not null default false,
  time_zone text not null default 'Europe/London'
);

create table categories (
  id integer primary key,
  name text not null unique,
  sort_order integer not null default 0,
  default_assignee_id integer references agents (id),
  visible_in_portal boolean not null default true
);

create table assets (
  id integer primary key,
  asset_tag text not null unique,
  kind text not null check (kind in ('desktop', 'laptop', 'monitor', 'printer', 'phone', 'server')),
  manufacturer text,
  model text,
  serial_number text,
  hostname text,
  holder_id integer references requesters (id),
  purchased_on date,
  purchase_price numeric,
  warranty_expires_on date,
  retired_on date
);

create table sla_policies (
  id integer primary key,
  name text not null,
  first_response_minutes integer not null,
  resolution_minutes integer not null
);

create table tickets (
  id integer primary key,
  subject text not null,
  body text,
  status text not null default 'new' check (status in ('new', 'in_progress', 'awaiting_requester', 'resolved', 'closed')),
  priority text not null default 'normal' check (priority in ('low', 'normal', 'high', 'urgent')),
  channel text not null default 'portal' check (channel in ('portal', 'email', 'phone', 'chat', 'walk_in')),
  requester_id integer not null references requesters (id),
  assignee_id integer references agents (id),
  category_id integer references categories (id),
  asset_id integer references assets (id),
  sla_policy_id integer references sla_policies (id),
  legacy_number integer unique,
  created_at datetime not null default current_timestamp,
  first_response_at datetime,
  due_at datetime,
  resolved_at datetime
);

create table comments (
  id integer primary key,
  ticket_id integer not null references tickets (id),
  author_id integer not null references agents (id),
  body text not null,
  internal boolean not null default false,
  time_spent_minutes integer,
  posted_at datetime not null default current_timestamp,
  edited_at datetime
);

create table knowledge_articles (
  id integer primary key,
  title text not null,
  slug text unique,
  content text not null,
  category_id integer references categories (id),
  author_id integer references agents (id),
  published boolean not null default false,
  view_count integer not null default 0,
  helpful_votes integer not null default 0,
  updated_at datetime not null default current_timestamp
);

create table satisfaction_ratings (
  id integer primary key,
  ticket_id integer not null references tickets (id),
  score integer not null,
  feedback text,
  submitted_at datetime not null default current_timestamp
);

insert into teams (id, name) values
  (1, 'Service Desk'),
  (2, 'Desktop Support'),
  (3, 'Networks'),
  (4, 'Business Applications'),
  (5, 'Security');

insert into agents (id, name, email, team_id, role) values
  (1, 'Corin Vasey', 'corin@example.com', 1, 'admin'),
  (2, 'Isla Renwick', 'isla@example.com', 5, 'supervisor');
