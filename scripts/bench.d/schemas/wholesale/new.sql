-- Invented: Palletline Orders, a modern business-to-business ordering platform for wholesalers.

create table users (
  id integer primary key,
  email text not null unique,
  display_name text not null,
  is_admin boolean not null default false,
  sales_territory text,
  commission_percent numeric,
  disabled boolean not null default false,
  created_at datetime not null default current_timestamp
);

create table payment_terms (
  id integer primary key,
  name text not null unique,
  days_until_due integer not null
);

create table accounts (
  id integer primary key,
  account_number text not null unique,
  business_name text not null,
  buyer_name text,
  email text,
  phone text,
  website text,
  tax_number text,
  payment_term_id integer not null references payment_terms (id),
  credit_limit numeric not null default 0,
  credit_hold boolean not null default false,
  account_manager_id integer references users (id)
);

create table delivery_locations (
  id integer primary key,
  account_id integer not null references accounts (id),
  label text not null,
  is_primary boolean not null default false,
  street text not null,
  city text not null,
  region text,
  postal_code text,
  country text not null default 'US',
  site_phone text,
  driver_notes text
);

create table suppliers (
  id integer primary key,
  name text not null,
  supplier_code text unique,
  contact_person text,
  phone text,
  ordering_email text,
  our_customer_reference text,
  lead_time_days integer,
  minimum_order_value numeric
);

create table categories (
  id integer primary key,
  name text not null unique,
  parent_id integer references categories (id),
  image_url text
);

create table products (
  id integer primary key,
  sku text not null unique,
  barcode text,
  title text not null,
  category_id integer references categories (id),
  preferred_supplier_id integer references suppliers (id),
  selling_unit text not null default 'each' check (selling_unit in ('each', 'case', 'bag', 'drum', 'pallet')),
  list_price numeric not null,
  promo_price numeric,
  cost_price numeric,
  is_taxable boolean not null default true,
  stock_quantity integer not null default 0,
  low_stock_threshold integer,
  weight_lb numeric
);

create table orders (
  id integer primary key,
  order_number text not null unique,
  account_id integer not null references accounts (id),
  delivery_location_id integer references delivery_locations (id),
  sales_rep_id integer references users (id),
  customer_reference text,
  status text not null default 'draft' check (status in ('draft', 'open', 'backordered', 'shipped', 'invoiced', 'cancelled')),
  placed_on date not null,
  deliver_by date,
  shipped_on date,
  fulfilment_method text not null check (fulfilment_method in ('own_fleet', 'carrier', 'customer_pickup')),
  tracking_number text,
  shipping_fee numeric not null default 0
);

create table order_items (
  id integer primary key,
  order_id integer not null references orders (id),
  position integer not null,
  product_id integer not null references products (id),
  quantity integer not null,
  quantity_fulfilled integer not null default 0,
  quantity_returned integer not null default 0,
  unit_price numeric not null,
  discount_percent numeric not null default 0,
  line_total numeric not null
);

create table payments (
  id integer primary key,
  account_id integer not null references accounts (id),
  order_id integer references orders (id),
  received_on date not null,
  amount numeric not null,
  processing_fee numeric not null default 0,
  method text not null check (method in ('cash', 'check', 'card', 'bank_transfer')),
  reference text
);

create table quotes (
  id integer primary key,
  account_id integer not null references accounts (id),
  prepared_by_id integer not null references users (id),
  issued_on date not null,
  valid_until date,
  status text not null default 'sent' check (status in ('sent', 'accepted', 'declined')),
  total numeric not null
);

insert into users (id, email, display_name, is_admin) values
  (1, 'ops@example.com', 'Verity Lund', 1),
  (2, 'marcy@example.com', 'Marcy Oldacre', 0);

insert into payment_terms (id, name, days_until_due) values
  (1, 'Payment in advance', 0),
  (2, 'Cash on delivery', 0),
  (3, 'Net 15 days', 15),
  (4, 'Net 30 days', 30),
  (5, 'Net 60 days', 60);
