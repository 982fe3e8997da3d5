-- The sample of the model practice, for SQLite. Its people and firms are invented.
create table users (id integer primary key, name text, email text);
insert into users values (1, 'Ada Reed', 'ada@desk.example'), (2, 'Bo Núñez', 'bo@desk.example');

create table contacts (id integer primary key, name text, first_name text, last_name text, is_company boolean, company_id integer, email text, phone text, job_title text, born_on date);
insert into contacts values
  (1, 'Alder Freight', null, null, true, null, 'office@alder.example', '555-0100', null, null),
  (2, 'Di Ash', 'Di', 'Ash', false, 1, 'di@alder.example', '555-0101', 'Director', '1970-05-06'),
  (3, 'Di Ash', 'Di', 'Ash', false, null, null, null, null, null);
create table contact_phones (id integer primary key, contact_id integer, type text, number text);
insert into contact_phones values (1, 2, 'mobile', '555-0102'), (2, 2, 'home', '555-0103');
create table contact_emails (id integer primary key, contact_id integer, type text, address text);
insert into contact_emails values (1, 2, 'home', 'di@home.example');
create table contact_addresses (id integer primary key, contact_id integer, type text, street text, city text, region text, postal_code text, country text);
insert into contact_addresses values (1, 1, 'work', '1 Dock Road', 'Leeds', null, 'LS1 1AA', 'United Kingdom');

create table practice_areas (id integer primary key, name text, code text);
insert into practice_areas values (1, 'Property', 'PRP');
create table matters (id integer primary key, contact_id integer, owner_id integer, number text, title text, status text, practice_area_id integer, budget numeric, opened_on date);
insert into matters values (1, 1, 1, 'M-1', 'Lease "B" & <C> {x}', 'open', 1, 1200.5, '2025-02-03'), (2, 2, 2, 'M-2', 'Will', 'closed', null, null, '2024-01-09');
create table matter_parties (id integer primary key, matter_id integer, contact_id integer, role text);
insert into matter_parties values (1, 1, 2, 'witness'), (2, 1, 3, 'Guarantor');
create table matter_staff (id integer primary key, matter_id integer, user_id integer, role text);
insert into matter_staff values (1, 1, 2, 'assisting');

create table tasks (id integer primary key, matter_id integer, assignee_id integer, subject text, description text, due_on date, done boolean, priority text);
insert into tasks values (1, 1, 1, 'Call client', null, '2026-04-01', false, 'high'), (2, 1, 1, 'Call client', null, '2026-04-01', true, 'normal');
create table calendar_entries (id integer primary key, matter_id integer, owner_id integer, subject text, location text, starts_at text, ends_at text, all_day boolean);
insert into calendar_entries values (1, 1, 2, 'Hearing', 'Room 4', '2026-05-04 09:00:00+00', '2026-05-04 10:30:00+00', false);
create table notes (id integer primary key, matter_id integer, contact_id integer, subject text, body text, noted_on date);
insert into notes values (1, 1, null, 'First call', 'Ünïcödé and 100%', '2025-02-03'), (2, null, 2, 'Prefers mornings', 'Before ten', '2025-02-04');
create table communications (id integer primary key, matter_id integer, contact_id integer, user_id integer, type text, incoming boolean, subject text, body text, sent_at text);
insert into communications values (1, 1, 2, 1, 'phone', true, 'Rent', 'Asks about the rent', '2025-02-05 14:00:00+00');
create table time_entries (id integer primary key, matter_id integer, user_id integer, worked_on date, minutes numeric, rate numeric, billable boolean, description text);
insert into time_entries values (1, 1, 1, '2025-02-03', 90, 200, true, 'Reading'), (2, 1, 2, '2025-02-04', 6, 150, false, 'Call');
create table expenses (id integer primary key, matter_id integer, user_id integer, incurred_on date, description text, amount numeric, billable boolean);
insert into expenses values (1, 1, 1, '2025-02-06', 'Search fee', 41.25, true), (2, 2, 2, '2025-02-07', 'Postage', 3.1, false);

create table invoices (id integer primary key, contact_id integer, matter_id integer, number text, status text, total numeric);
insert into invoices values (1, 1, 1, 'B-1', 'issued', 360);
create table invoice_lines (id integer primary key, invoice_id integer, description text, amount numeric, tax numeric);
insert into invoice_lines values (1, 1, 'Reading', 300, 60);
create table bank_accounts (id integer primary key, name text, type text, currency text);
insert into bank_accounts values (1, 'Client account', 'trust', 'GBP');
create table trust_transactions (id integer primary key, account_id integer, matter_id integer, posted_on date, amount numeric);
insert into trust_transactions values (1, 1, 1, '2025-02-03', 500), (2, 1, 1, '2025-03-01', -360);

create table folders (id integer primary key, matter_id integer, parent_id integer, name text);
insert into folders values (1, 1, null, 'Pleadings'), (2, 1, 1, 'Drafts');
create table custom_field_definitions (id integer primary key, owner_type text, name text, type text);
insert into custom_field_definitions values (1, 'matter', 'Court', 'choice'), (2, 'contact', 'Referred by', 'text');
create table custom_field_options (id integer primary key, definition_id integer, label text);
insert into custom_field_options values (1, 1, 'County'), (2, 1, 'High');
create table custom_fields (id integer primary key, owner_type text, owner_id integer, definition_id integer, value text);
insert into custom_fields values (1, 'matter', 1, 1, 'High'), (2, 'contact', 2, 2, 'A friend');
