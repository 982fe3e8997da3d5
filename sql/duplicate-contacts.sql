-- Pairs of contacts that may be one: the same email, or names that are alike. For the practice model.
-- It changes nothing. Families and colleagues share an address and have names that are alike, so read each pair.
create extension if not exists pg_trgm schema public;
create temp table contact_names on commit drop as
select row_id, name, phone, nullif(lower(btrim(email)), '') as email from contacts where row_merged_into is null and row_exclusion is null;
create index on contact_names using gin (name gin_trgm_ops);
set local pg_trgm.similarity_threshold = 0.7;
with pairs as (
  select a.row_id as first, b.row_id as second from contact_names a join contact_names b on a.email = b.email and a.row_id < b.row_id
  union
  select a.row_id, b.row_id from contact_names a join contact_names b on b.name % a.name and a.row_id < b.row_id)
select first, second, a.name, b.name as other_name, coalesce(a.email = b.email, false) as same_email, round(similarity(a.name, b.name)::numeric, 2) as likeness,
  a.phone, b.phone as other_phone
from pairs join contact_names a on a.row_id = first join contact_names b on b.row_id = second
order by likeness desc, first, second;
