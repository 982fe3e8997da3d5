-- Invented: Fernpaw, a modern web application for running a veterinary practice.

create table users (
  id integer primary key,
  email text not null unique,
  full_name text not null,
  role text not null check (role in ('veterinarian', 'nurse', 'front_desk', 'admin')),
  licence_number text,
  active boolean not null default true,
  last_sign_in_at datetime
);

create table clients (
  id integer primary key,
  first_name text not null,
  last_name text not null,
  email text,
  cell_phone text,
  landline text,
  emergency_phone text,
  street text,
  city text,
  postal_code text,
  reminders_enabled boolean not null default true,
  marketing_consent boolean not null default false,
  client_since date,
  created_at datetime not null default current_timestamp
);

create table species (
  id integer primary key,
  code text not null unique,
  common_name text not null,
  scientific_name text
);

create table patients (
  id integer primary key,
  name text not null,
  client_id integer not null references clients (id),
  species_id integer not null references species (id),
  breed text,
  sex text not null default 'unknown' check (sex in ('female', 'male', 'unknown')),
  born_on date,
  is_desexed boolean not null default false,
  microchip text unique,
  coat_description text,
  insurance_policy_no text,
  state text not null default 'active' check (state in ('active', 'deceased', 'transferred', 'missing')),
  died_on date
);

create table appointments (
  id integer primary key,
  patient_id integer not null references patients (id),
  clinician_id integer references users (id),
  starts_at datetime not null,
  duration_minutes integer not null default 15,
  status text not null default 'scheduled' check (status in ('scheduled', 'checked_in', 'completed', 'cancelled', 'no_show')),
  presenting_complaint text,
  cancellation_reason text,
  booked_online boolean not null default false,
  created_by_id integer references users (id)
);

create table consultations (
  id integer primary key,
  patient_id integer not null references patients (id),
  appointment_id integer references appointments (id),
  clinician_id integer not null references users (id),
  occurred_at datetime not null,
  owner_history text,
  examination_notes text,
  assessment text,
  plan text,
  weight_kg numeric,
  temperature_c numeric,
  heart_rate integer
);

create table vaccines (
  id integer primary key,
  name text not null unique,
  interval_months integer not null default 12
);

create table immunisations (
  id integer primary key,
  patient_id integer not null references patients (id),
  vaccine_id integer not null references vaccines (id),
  administered_on date not null,
  administered_by_id integer references users (id),
  lot_number text,
  lot_expires_on date,
  booster_due_on date
);

create table catalog_items (
  id integer primary key,
  sku text not null unique,
  name text not null,
  kind text not null check (kind in ('service', 'medication', 'food', 'accessory')),
  unit_price numeric not null,
  unit_cost numeric,
  tax_percent numeric not null default 20,
  prescription_only boolean not null default false,
  archived boolean not null default false
);

create table invoices (
  id integer primary key,
  number text not null unique,
  client_id integer not null references clients (id),
  status text not null default 'draft' check (status in ('draft', 'open', 'paid', 'written_off')),
  issued_on date not null,
  due_on date,
  subtotal numeric not null,
  tax_amount numeric not null default 0
);

create table invoice_lines (
  id integer primary key,
  invoice_id integer not null references invoices (id),
  patient_id integer references patients (id),
  catalog_item_id integer not null references catalog_items (id),
  quantity numeric not null default 1,
  unit_price numeric not null,
  discount_percent numeric not null default 0
);

create table payments (
  id integer primary key,
  invoice_id integer not null references invoices (id),
  amount numeric not null,
  received_on date not null,
  method text not null check (method in ('card', 'cash', 'transfer', 'insurer')),
  reference text
);

insert into users (id, email, full_name, role) values
  (1, 'admin@example.org', 'Noor Haddington', 'admin'),
  (2, 'hester@example.org', 'Hester Malloy', 'veterinarian');

insert into species (id, code, common_name) values
  (1, 'DOG', 'Dog'),
  (2, 'CAT', 'Cat');

insert into vaccines (id, name, interval_months) values
  (1, 'Rabies', 36),
  (2, 'Distemper, hepatitis and parvovirus', 36),
  (3, 'Kennel cough', 12),
  (4, 'Leptospirosis', 12),
  (5, 'Feline influenza', 12),
  (6, 'Feline leukaemia', 12),
  (7, 'Myxomatosis', 12);
