-- The firm's new system, with the records that its vendor sets up.
create table users (
  id integer primary key,
  email text not null unique,
  first_name text not null,
  last_name text not null,
  initials text,
  role text not null default 'associate' check (role in ('partner','associate','paralegal','trainee','administrator')),
  default_hourly_rate numeric(10,2),
  internal_cost_rate numeric(10,2),
  is_active boolean not null default true,
  last_login_at datetime
);
create table practice_areas (
  id integer primary key,
  code text unique,
  name text not null,
  is_enabled boolean not null default true
);
create table activity_types (
  id integer primary key,
  name text not null unique
);
create table contacts (
  id integer primary key,
  kind text not null check (kind in ('person','organisation')),
  display_name text not null,
  account_code text unique,
  email text,
  phone text,
  street text,
  city text,
  postal_code text,
  country text not null default 'GB',
  born_on date,
  tax_number text,
  kyc_verified boolean not null default false,
  portal_enabled boolean not null default false,
  created_at datetime not null default current_timestamp
);
create table matters (
  id integer primary key,
  matter_number text not null unique,
  title text not null,
  client_id integer not null references contacts(id),
  practice_area_id integer references practice_areas(id),
  responsible_user_id integer not null references users(id),
  supervising_user_id integer references users(id),
  status text not null default 'open' check (status in ('intake','open','on_hold','closed')),
  billing_method text not null default 'hourly' check (billing_method in ('hourly','fixed_fee','contingency','pro_bono')),
  budget numeric(12,2),
  court_case_number text,
  opened_on date not null,
  closed_on date
);
create table matter_parties (
  id integer primary key,
  matter_id integer not null references matters(id),
  name text not null,
  party_role text not null check (party_role in ('claimant','defendant','respondent','buyer','seller','witness','expert')),
  represented_by text,
  counsel_reference text,
  phone text
);
create table invoices (
  id integer primary key,
  matter_id integer not null references matters(id),
  number text not null unique,
  state text not null default 'draft' check (state in ('draft','issued','paid','void','written_off')),
  issued_on date,
  due_on date,
  fees_amount numeric(12,2) not null default 0,
  expenses_amount numeric(12,2) not null default 0,
  discount_amount numeric(12,2) not null default 0,
  tax_amount numeric(12,2) not null default 0,
  total_amount numeric(12,2) not null
);
create table time_entries (
  id integer primary key,
  matter_id integer not null references matters(id),
  user_id integer not null references users(id),
  activity_type_id integer references activity_types(id),
  invoice_id integer references invoices(id),
  description text not null,
  performed_on date not null,
  duration_minutes integer not null,
  hourly_rate numeric(10,2) not null,
  is_billable boolean not null default true,
  timer_started_at datetime
);
create table expenses (
  id integer primary key,
  matter_id integer not null references matters(id),
  invoice_id integer references invoices(id),
  description text not null,
  vendor_name text,
  amount numeric(12,2) not null,
  is_taxable boolean not null default false,
  incurred_on date not null,
  receipt_url text
);
create table payments (
  id integer primary key,
  invoice_id integer not null references invoices(id),
  amount numeric(12,2) not null,
  method text not null check (method in ('cash','cheque','card','bank_transfer','trust_transfer')),
  reference text,
  received_on date not null,
  is_refunded boolean not null default false
);
create table trust_transactions (
  id integer primary key,
  matter_id integer not null references matters(id),
  direction text not null check (direction in ('deposit','withdrawal')),
  amount numeric(14,2) not null,
  memo text,
  transacted_on date not null,
  is_reconciled boolean not null default false,
  recorded_by_id integer references users(id),
  approved_by_id integer references users(id)
);
create table deadlines (
  id integer primary key,
  matter_id integer not null references matters(id),
  assignee_id integer references users(id),
  title text not null,
  category text not null default 'other' check (category in ('limitation','hearing','filing','review','other')),
  priority text not null default 'normal' check (priority in ('low','normal','high')),
  due_on date not null,
  remind_days_before integer not null default 7,
  is_completed boolean not null default false
);
create table matter_notes (
  id integer primary key,
  matter_id integer not null references matters(id),
  author_id integer references users(id),
  subject text,
  body text not null,
  is_pinned boolean not null default false,
  written_at datetime not null default current_timestamp
);
create table document_templates (
  id integer primary key,
  practice_area_id integer references practice_areas(id),
  name text not null,
  description text,
  storage_key text not null,
  updated_at datetime
);
create table conflict_checks (
  id integer primary key,
  contact_id integer not null references contacts(id),
  run_by_id integer not null references users(id),
  search_terms text not null,
  outcome text not null check (outcome in ('clear','possible','conflict')),
  run_at datetime not null default current_timestamp
);
insert into users (id, email, first_name, last_name, initials, role) values
  (1, 'practice.admin@example.org', 'Odile', 'Farraday', 'OF', 'administrator'),
  (2, 'h.penhallow@example.org', 'Harriet', 'Penhallow', 'HVP', 'partner');
insert into practice_areas (id, code, name) values (1, 'FAM', 'Family'), (2, 'EMP', 'Employment'), (3, 'LIT', 'Civil Litigation');
insert into activity_types (id, name) values (1, 'Client meeting'), (2, 'Correspondence'), (3, 'Court appearance'), (4, 'Document drafting'), (5, 'Legal research'), (6, 'Phone call'), (7, 'Travel');
