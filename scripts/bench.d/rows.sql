-- :rows rows in all: 10% contacts, 20% matters, 70% tasks. Squaring the draw gives low keys the most children.
select :rows / 10 as contacts, :rows / 5 as matters, :rows - :rows / 10 - :rows / 5 as tasks, setseed(0.42) \gset

insert into contacts (name, email, phone, created_at)
select format('Contact %s', n), format('c%s@example.org', n), format('+1 555 %s', to_char(n % 10000, 'FM0000')),
       to_timestamp(1420070400 + n * 420::bigint)
from generate_series(1, :contacts) n;

insert into matters (contact_id, title, status, budget, opened_on)
select trunc(power(random(), 2) * :contacts) + 1, format('Matter %s %s', n, substr(md5(n::text), 1, 12)),
       case n % 3 when 0 then 'open' when 1 then 'closed' else 'pending' end,
       random() * 90000, make_date(2015, 1, 1) + n % 3650
from generate_series(1, :matters) n;

insert into tasks (matter_id, subject, notes, done, minutes, updated_at)
select trunc(power(random(), 2) * :matters) + 1, format('Task %s', n),
       case when n % 4 <> 0 then format('%1$s %1$s %1$s ', md5(n::text)) end,
       n % 2 = 0, n % 480, to_timestamp(1577836800 + n)
from generate_series(1, :tasks) n;

vacuum (freeze, analyze);
