-- Invented: Doorstead, a modern hosted property management service for letting agents.

create table users (
  id integer primary key,
  name text not null,
  email text not null unique,
  role text not null default 'agent' check (role in ('admin', 'manager', 'agent', 'accounts')),
  invited_on date,
  deactivated_on date
);

create table owners (
  id integer primary key,
  display_name text not null,
  email text,
  phone text,
  correspondence_address text,
  correspondence_postcode text,
  non_resident boolean not null default false,
  tax_reference text,
  bank_account_name text,
  bank_branch_code text,
  bank_account_number text,
  legacy_reference text unique
);

create table units (
  id integer primary key,
  owner_id integer not null references owners (id),
  manager_id integer references users (id),
  address_line_1 text not null,
  address_line_2 text,
  city text not null,
  county text,
  postcode text not null,
  dwelling_type text not null check (dwelling_type in ('studio', 'apartment', 'terraced', 'semi_detached', 'detached', 'bungalow')),
  bedroom_count integer not null,
  bathroom_count integer,
  furnishing text not null default 'unfurnished' check (furnishing in ('furnished', 'part_furnished', 'unfurnished')),
  advertised_rent numeric
);

create table residents (
  id integer primary key,
  given_name text not null,
  family_name text not null,
  preferred_name text,
  email text,
  phone text,
  date_of_birth date,
  screening_status text not null default 'pending' check (screening_status in ('pending', 'passed', 'failed')),
  employer_name text,
  guarantor_name text,
  emergency_contact text,
  created_at datetime not null default current_timestamp
);

create table leases (
  id integer primary key,
  unit_id integer not null references units (id),
  primary_resident_id integer not null references residents (id),
  status text not null default 'draft' check (status in ('draft', 'active', 'notice_given', 'ended')),
  signed_on date,
  starts_on date not null,
  ends_on date,
  rent_amount numeric not null,
  billing_period text not null default 'monthly' check (billing_period in ('weekly', 'fortnightly', 'monthly', 'quarterly')),
  deposit_amount numeric,
  deposit_certificate_no text,
  pets_allowed boolean not null default false
);

create table rent_payments (
  id integer primary key,
  lease_id integer not null references leases (id),
  amount numeric not null,
  currency text not null default 'GBP',
  paid_on date not null,
  method text not null check (method in ('standing_order', 'direct_debit', 'card', 'cash', 'cheque')),
  memo text,
  reversed boolean not null default false,
  recorded_by_id integer references users (id)
);

create table trades (
  id integer primary key,
  name text not null unique,
  requires_certificate boolean not null default false
);

create table vendors (
  id integer primary key,
  company_name text not null,
  trade_id integer not null references trades (id),
  contact_name text,
  phone text,
  email text,
  insured_until date,
  hourly_rate numeric
);

create table work_orders (
  id integer primary key,
  unit_id integer not null references units (id),
  requested_by_id integer references residents (id),
  vendor_id integer references vendors (id),
  description text not null,
  access_instructions text,
  priority text not null default 'routine' check (priority in ('emergency', 'high', 'routine')),
  reported_on date not null,
  scheduled_for date,
  completed_on date,
  estimated_cost numeric,
  final_cost numeric
);

create table inspections (
  id integer primary key,
  unit_id integer not null references units (id),
  inspector_id integer not null references users (id),
  inspected_on date not null,
  kind text not null check (kind in ('move_in', 'periodic', 'move_out')),
  notes text
);

create table owner_payouts (
  id integer primary key,
  owner_id integer not null references owners (id),
  paid_on date not null,
  amount numeric not null,
  fees_withheld numeric not null default 0
);

insert into users (id, name, email, role) values
  (1, 'Cormac Bellamy', 'cormac@example.com', 'admin'),
  (2, 'Joanna Trelawn', 'joanna@example.com', 'manager');

insert into trades (id, name) values
  (1, 'Cleaning'),
  (2, 'Electrical'),
  (3, 'Gas and heating'),
  (4, 'Locksmith'),
  (5, 'Painting and decorating'),
  (6, 'Plumbing'),
  (7, 'Roofing');
