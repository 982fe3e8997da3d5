-- Merges contacts that have the same email and the same name, and shows them. For the practice model.
-- Families and colleagues share an address, so names may differ only in case, punctuation and the order of their words.
-- The contact that stays gets the values that only its duplicates have. Where they have different phones, addresses, companies or
-- first or last names, none is merged and the result says so. A contact that has been restored is never merged into another.
with contact as (
  select row_id, row_source, lower(btrim(email)) as email, name, first_name, last_name, is_company, company_id, phone, address, created_at, extra,
    coalesce(result_id, '') <> '' as restored,
    (select string_agg(word, ' ' order by word)
     from regexp_split_to_table(lower(coalesce(nullif(btrim(name), ''), concat_ws(' ', first_name, last_name))), '[\s.,;:()"-]+') word
     where word <> '') as words
  from contacts
  where btrim(email) <> '' and coalesce(row_exclusion, '') = '' and row_merged_into is null and row_gone is null
    and coalesce(status_referencecode, '') <> 'IN_DOUBT'),
ranked as (
  select *, first_value(row_id) over same as survivor, first_value(row_source) over same as survivor_source
  from contact where words is not null
  window same as (partition by email, words order by restored desc, row_id)),
member as (select * from ranked where row_id = survivor or not restored),
verdict as (
  select survivor,
    concat_ws(', ',
      case when count(distinct nullif(regexp_replace(lower(phone), '[\s()./-]', '', 'g'), '')) > 1 then 'phone' end,
      case when count(distinct nullif(regexp_replace(lower(address), '[\s.,]', '', 'g'), '')) > 1 then 'address' end,
      case when count(distinct nullif(lower(btrim(first_name)), '')) > 1 then 'first_name' end,
      case when count(distinct nullif(lower(btrim(last_name)), '')) > 1 then 'last_name' end,
      case when count(distinct is_company) > 1 then 'is_company' end,
      -- A key means something only within its own source.
      case when count(distinct company_id) > 1 or bool_or(company_id is not null and row_source <> survivor_source) then 'company_id' end) as differs,
    min(name) filter (where btrim(name) <> '') as name,
    min(first_name) filter (where btrim(first_name) <> '') as first_name,
    min(last_name) filter (where btrim(last_name) <> '') as last_name,
    min(phone) filter (where btrim(phone) <> '') as phone,
    min(address) filter (where btrim(address) <> '') as address,
    min(company_id) as company_id,
    (array_agg(is_company) filter (where is_company is not null))[1] as is_company,
    min(created_at) as created_at
  from member group by survivor having count(*) > 1),
extras as (
  select survivor, jsonb_object_agg(key, value order by value not in ('null', '""'), row_id = survivor, row_id desc) as extra
  from member join verdict using (survivor), jsonb_each(member.extra)
  group by survivor),
completed as (
  update contacts c
  set name = case when btrim(c.name) <> '' then c.name else coalesce(v.name, c.name) end,
    first_name = case when btrim(c.first_name) <> '' then c.first_name else coalesce(v.first_name, c.first_name) end,
    last_name = case when btrim(c.last_name) <> '' then c.last_name else coalesce(v.last_name, c.last_name) end,
    phone = case when btrim(c.phone) <> '' then c.phone else coalesce(v.phone, c.phone) end,
    address = case when btrim(c.address) <> '' then c.address else coalesce(v.address, c.address) end,
    company_id = coalesce(c.company_id, v.company_id),
    is_company = coalesce(c.is_company, v.is_company),
    created_at = coalesce(c.created_at, v.created_at),
    extra = coalesce(e.extra, c.extra)
  from verdict v left join extras e using (survivor)
  where c.row_id = v.survivor and v.differs = ''),
merged as (
  update contacts c
  set row_merged_into = m.survivor
  from member m join verdict v using (survivor)
  where c.row_id = m.row_id and m.row_id <> m.survivor and v.differs = '')
select m.row_id, m.name, m.email, survivor as duplicate_of,
  case when v.differs = '' then 'merged' else 'not merged: another ' || v.differs end as outcome,
  (select jsonb_object_agg(key, value) from jsonb_each(m.extra) where v.differs = '' and value not in ('null', '""', e.extra -> key)) as extra_not_kept
from member m join verdict v using (survivor) left join extras e using (survivor)
where m.row_id <> survivor
order by survivor, m.row_id;
