-- Invented: Kindred Circle, a modern supporter and fundraising system for membership charities.

create table users (
  id integer primary key,
  email text not null unique,
  name text not null,
  role text not null check (role in ('admin', 'fundraiser', 'viewer')),
  last_seen_at datetime
);

create table chapters (
  id integer primary key,
  name text not null,
  code text unique,
  coordinator_id integer references supporters (id),
  usual_venue text,
  contact_email text,
  established_on date
);

create table supporters (
  id integer primary key,
  membership_number text unique,
  first_name text,
  last_name text not null,
  organisation_name text,
  email text,
  phone text,
  address_line text,
  city text,
  postal_code text,
  date_of_birth date,
  status text not null default 'active' check (status in ('prospect', 'active', 'lapsed', 'resigned', 'deceased')),
  chapter_id integer references chapters (id),
  referrer_id integer references supporters (id),
  newsletter_opt_in boolean not null default false,
  sms_opt_in boolean not null default false
);

create table membership_plans (
  id integer primary key,
  name text not null unique,
  annual_fee numeric not null,
  joining_fee numeric not null default 0,
  voting_rights boolean not null default true,
  available_online boolean not null default true
);

create table memberships (
  id integer primary key,
  supporter_id integer not null references supporters (id),
  plan_id integer not null references membership_plans (id),
  starts_on date not null,
  expires_on date not null,
  amount_paid numeric not null,
  payment_method text check (payment_method in ('card', 'direct_debit', 'bank_transfer', 'cheque', 'cash')),
  card_issued_on date,
  cancelled_on date,
  created_at datetime not null default current_timestamp
);

create table funds (
  id integer primary key,
  name text not null unique,
  restricted boolean not null default false
);

create table campaigns (
  id integer primary key,
  title text not null,
  reference_code text unique,
  goal_amount numeric,
  launched_on date,
  ended_on date,
  owner_id integer references users (id),
  page_url text
);

create table donations (
  id integer primary key,
  supporter_id integer not null references supporters (id),
  campaign_id integer references campaigns (id),
  fund_id integer not null references funds (id),
  amount numeric not null,
  donated_on date not null,
  anonymous boolean not null default false,
  gift_aid_eligible boolean not null default false,
  gift_aid_claimed_on date,
  acknowledged_on date,
  processor_charge_id text,
  notes text
);

create table events (
  id integer primary key,
  title text not null,
  format text not null check (format in ('talk', 'guided_walk', 'work_party', 'general_meeting', 'webinar')),
  chapter_id integer references chapters (id),
  starts_at datetime not null,
  ends_at datetime,
  location text,
  capacity integer,
  ticket_price numeric not null default 0,
  members_only boolean not null default false
);

create table registrations (
  id integer primary key,
  event_id integer not null references events (id),
  supporter_id integer not null references supporters (id),
  registered_on date not null,
  guest_count integer not null default 0,
  accessibility_requirements text,
  waitlisted boolean not null default false,
  attended boolean
);

create table volunteer_shifts (
  id integer primary key,
  supporter_id integer not null references supporters (id),
  activity text not null,
  worked_on date not null,
  hours numeric not null,
  travel_expenses numeric not null default 0,
  approved_by_id integer references users (id)
);

create table pledges (
  id integer primary key,
  supporter_id integer not null references supporters (id),
  campaign_id integer references campaigns (id),
  amount numeric not null,
  pledged_on date not null,
  frequency text not null default 'once' check (frequency in ('once', 'monthly', 'yearly'))
);

insert into users (id, email, name, role) values
  (1, 'office@example.org', 'Harriet Voysey', 'admin'),
  (2, 'giving@example.org', 'Kofi Landry', 'fundraiser');

insert into funds (id, name, restricted) values
  (1, 'General fund', 0),
  (2, 'Land purchase', 1),
  (3, 'Buildings and hides', 1),
  (4, 'Education', 1),
  (5, 'Species recovery', 1);
