# The setting of each example in the manual. ExamplesTest runs a page's fenced blocks in the order of its entries here.
#   page           The page, as a path below docs/.
#   takes          How many of the page's blocks this entry runs. The default is 1.
#   old, new       SQL that creates the source's and the destination's tables.
#   base, under    The project that the YAML blocks are merged into, and the key below which they go.
#   files, python  Files to write into the project, and the file names of the Python blocks.
#   before, after  Commands to run before and after the blocks. "old SQL" changes the source.
#   into           The folder to enter before the "after" commands.
#   holds          A query on staging, and the one row that it must return at the end.
- page: ../README.md
  old: &firm |
    create table users (id integer primary key, name text, email text);
    create table contacts (id integer primary key, name text, email text, phone text, left_on date, company_id int);
    create table matters (id integer primary key, contact_id int references contacts, status text, office text, opened date);
    insert into users values (1, 'Una', 'UNA@firm.example');
    insert into contacts values (2, 'Ann', 'ANN@client.example', 'n/a', '2024-01-01', 40), (3, 'Bo', null, null, null, 40);
    insert into matters values (17, 2, 'open', 'Leeds', '2999-01-01'), (18, 3, 'draft', 'London', '2999-01-01')
  new: &strict |
    create table users (id serial primary key, name text, email text);
    create table contacts (id serial primary key, name text, email text not null, phone text, left_on date, company_id int, initials text);
    create table matters (id serial primary key, contact_id int references contacts, status text, office text, opened date, note text);
    create table settings as select true as notify
  holds: [select email from contacts where result_id <> '', ann@client.example]
- page: tutorial.md
  takes: 4
  old: *firm
  new: *strict
  files: {crm/cleanup.sql: update matters set status = upper(status)}
  holds: ["select count(result_id), min(status) from matters", 2|DRAFT]
- page: guides/check.md
  takes: 3
  old: *firm
  new: *strict
  base: &tables {tables: {users: {}, contacts: {}, matters: {}}}
  before: [backup]
  holds: [select id from matters where result_id <> '', "17"]
- page: reference/commands.md
  old: *firm
  new: *strict
  base: *tables
  before: &restored [backup, restore]
  holds: [select count(result_id) from contacts, "1"]
- page: guides/conflicts.md
  old: *firm
  new: *strict
  base: *tables
  before: [backup, restore, "sql \"update matters set status = 'ours'\"", "old update matters set status = 'theirs'", backup]
  holds: ["select status, layover.state(matters) from matters where id = 17", ours|created]
- page: guides/tweak.md
  old: *firm
  new: *strict
  base: *tables
  before: *restored
  holds: [select result_raw_content ->> 'phone' from contacts where id = 2, ∅]
- page: guides/undo.md
  takes: 2
  old: *firm
  new: *strict
  base: *tables
  before: [backup, backup, backup, restore]
  holds: ["select string_agg(command, ' ' order by id) from layover.run where id > 4", undo reset restore]
- page: reference/staging.md
  old: *firm
  base: *tables
  before: [backup]
  holds: [select count(*) from contacts, "2"]
- page: guides/playbook.md
  takes: 2
  old: *firm
  base: *tables
  before: [backup]
  holds: ["select initials, email from contacts where id = 2", A|ann@client.example]
- page: guides/playbook.md
  takes: 2
  old: *firm
  new: *strict
  base: *tables
  before: [backup contacts users matters]
  after: [playbook, restore --create-tables]
  holds: ["select address from mailboxes where result_id <> ''", ANN@client.example]
- page: guides/matching.md
  old: *firm
  new: |
    create table users (id serial primary key, name text, email text);
    create table contacts (id serial primary key, name text, email text, phone text, left_on date, company_id int);
    insert into users values (7, 'Una', 'una@firm.example')
  before: *restored
  holds: ["select result_id, layover.state(users) from users", 7|matched]
- page: guides/profile.md
  old: *firm
  base: *tables
  holds: [select count(*) from contacts, "2"]
- page: guides/exclude.md
  old: *firm
  new: *strict
  base: *tables
  before: [backup]
  holds: ["select count(row_exclusion), (select count(*) from layover.run where command like 'exclude%') from matters", 0|2]
- page: guides/duplicates.md
  takes: 2
  old: |
    create table contacts (id integer primary key, name text, email text);
    insert into contacts values (1, 'Ann Lee', 'ann@client.example'), (2, 'A. Lee', 'ANN@client.example')
  base: {tables: {contacts: {}}}
  before: [backup]
  holds: [select row_merged_into from contacts where id = 2, "1"]
- page: guides/procedures.md
  takes: 2
  old: *firm
  new: *strict
  base: *tables
  files: {announce.py: "pb.log('done')"}
  before: [backup contacts, backup contacts, backup contacts, backup contacts, backup contacts, backup contacts]
  holds: [select office from matters where result_id <> '', Leeds]
- page: guides/incremental-reads.md
  takes: 2
  old: create table incidents (id integer primary key, sys_updated_on timestamp); insert into incidents values (1, '2024-01-01 00:00:00')
  new: create table incidents (id serial primary key, sys_updated_on timestamp)
  base: {procedures: {nightly: {steps: [delta]}}}
  holds: [select count(result_id) from incidents, "1"]
- page: guides/scripts.md
  takes: 3
  old: create table matters (id integer primary key, title text, status text); insert into matters values (1, ' a ', 'open'), (2, 'b', 'draft')
  new: create table matters (id serial primary key, title text, status text, note text)
  python: [matters.py, before.py]
  files: {after.py: ""}
  after: *restored
  holds: ["select result_raw_content ->> 'title', result_raw_content ->> 'note' from matters where result_id <> ''", a|migrated]
- page: guides/backup.md
  old: create table invoices (id integer primary key, status text, total int, issued date); insert into invoices values (1, 'held', 10, '2024-01-01'), (2, 'held', 9, '2024-01-01')
  after: [backup]
  holds: [select id from invoices, "1"]
- page: guides/several-sources.md
  old: *firm
  base: {connections: {east: "sqlite:legacy.db", west: "sqlite:legacy.db"}, tables: {users: {}}}
  after: [backup]
  holds: [select count(distinct row_source) from users, "2"]
- page: guides/several-sources.md
  base: {connections: {east: east, west: west}}
  files:
    east/invoices.csv: "id;due;amount\n1;02/03/2024;1,5\n2;04/03/2024;2,5\nTotal;;4\n"
    west/invoices.csv: "id,due,amount\n1,02/03/2024,1.5\n"
  after: [backup]
  holds: [select count(*) from invoices, "3"]
- page: guides/restore.md
  old: *firm
  new: *strict
  base: *tables
  before: [backup]
  holds: ["select status_referencecode, batch_number from contacts where id = 3", 23502|2]
- page: guides/engagement.md
  takes: 4
  old: *firm
  new: *strict
  holds: ["select string_agg(layover.state(matters), ' ' order by id) from matters", created excluded]
- page: guides/engagement.md
  takes: 3
  old: *firm
  new: *strict
  base: *tables
  files: {playbook/10.sql: "update contacts set email = 'unknown@example.org' where email is null"}
  before: [backup, playbook]
  holds: [select count(result_id) from matters, "2"]
- page: guides/from-universal-migrator.md
  old: *firm
  base: *tables
  before: [backup]
  holds: [select id from matters where batch_group = -1, "17"]
- page: guides/references.md
  under: [tables, notes]
  old: create table contacts (id integer primary key); create table matters (id integer primary key); create table notes (id integer primary key, owner_type text, owner_id int); insert into matters values (5); insert into notes values (1, 'matter', 5)
  new: create table contacts (id serial primary key); create table matters (id serial primary key); create table notes (id serial primary key, owner_type text, owner_id int)
  base: {tables: {contacts: {}, matters: {}}}
  after: *restored
  holds: [select result_raw_content ->> 'owner_id' from notes, "1"]
- page: guides/verify.md
  takes: 2
  old: create table invoices (id integer primary key, customer_id int, amount int, iban text, modified text); insert into invoices values (1, 1, 5, 'x', 'y')
  new: create table invoices (id serial primary key, customer_id int, amount int, iban text, touched_at text)
  before: *restored
  holds: [select count(*) from layover.verification, "1"]
- page: guides/report.md
  old: *firm
  new: *strict
  base: *tables
  before: [backup, restore, verify]
  holds: [select count(*) from layover.verification, "3"]
- page: guides/fields.md
  takes: 2
  old: |
    create table tickets (id integer primary key, subject text, status text, user_data text, email text, priority int);
    insert into tickets values (1, 'printer', 'C', '{"department": {"name": "Sales"}}', 'a@b.example', 2)
  new: |
    create table teams (id serial primary key, name text);
    create table tickets (id serial primary key, title text, origin text, code text, dept_code text, state text, team_id int references teams, email text, priority int)
  before: [backup]
  after: [restore]
  holds: [select result_raw_content::jsonb - 'id' - 'email' - 'priority' from tickets, '{"code": "PRI", "state": "closed", "title": "printer", "origin": "legacy", "team_id": 1, "dept_code": "SAL"}']
- page: reference/project.md
  old: |
    create table Contact (id integer primary key); create table Matter (office text);
    create table matters (id integer primary key, contact_id int, office text, subject text, user_data text);
    insert into Contact values (4); insert into Matter values ('LDN'); insert into matters values (1, 4, 'LDN', 'lease', '')
  new: |
    create table contact (id serial primary key, number text default 'C-1'); create table offices (code text primary key);
    create table matters (id serial primary key, contact_id int, office text, title text, code text)
  after: *restored
  holds: [select result_raw_content ->> 'code' from matters, LEA]
- page: guides/models.md
  before: [init --template practice]
  after: [backup]
  holds: [select count(*) from users, "8"]
- page: guides/models.md
  old: |
    create table Client (ClientNo integer primary key, FullName text, ShoeSize int); create table Cases (Ref text, ClientNo int, What text);
    insert into Client values (4, 'Ann', 39); insert into Cases values ('A1', 4, 'lease')
  new: create table contacts (id serial primary key, name text); create table cases (id serial primary key, client_id int references contacts, title text)
  after: *restored
  holds: [select result_raw_content ->> 'client_id' from matters, "1"]
- page: guides/models.md
  old: create table client (number integer primary key, full_name text); create table people (person int, first text, last text); insert into client values (1, 'Ann'); insert into people values (1, 'Bo', 'B')
  base: {model: practice, connections: {north: "sqlite:legacy.db", south: "sqlite:legacy.db"}}
  after: [backup]
  holds: ["select string_agg(name, ', ' order by name) from contacts", "Ann, Bo B"]
- page: guides/models.md
  before: [init --template incidents]
  holds: [select count(result_id) from incidents, "1"]
- page: guides/models.md
  old: *firm
  base: *tables
  before: [backup]
  holds: [select count(*) from matters, "2"]
- page: connectors/files.md
  new: *strict
  files: {exports/users.csv: "id,name\n1,Una\n"}
  into: crm
  after: *restored
  holds: [select count(result_id) from users, "1"]
- page: connectors/jdbc.md
  into: crm
  after: [backup]
  holds: [select count(*) from users, "1"]
- page: connectors/jdbc.md
  base: {tables: {users: {}}}
  after: [backup]
  holds: [select count(*) from users, "1"]
- page: connectors/apis.md
  takes: 2
  old: *firm
  base: {destination: desk, tables: {contacts: {}}}
  before: *restored
  holds: [select count(result_id) from contacts, "2"]
- page: connectors/rest.md
  old: create table contacts (id integer primary key, name text); create table tasks (id integer primary key, contact_id int, due_on date); insert into contacts values (1, 'Ann'); insert into tasks values (1, 1, '2025-01-01')
  base: {destination: desk, tables: {people: {restore: false, source: desk, from: /people}}}
  after: [backup contacts tasks, restore]
  holds: ["select result_raw_content -> 'due' ->> 'date' from tasks", "2025-01-01"]
- page: connectors/jira.md
  old: create table tickets (id integer primary key, title text); create table notes (id integer primary key, ticket_id int, text text); insert into tickets values (1, 'a'); insert into notes values (1, 1, 'b')
  base: {destination: jira, connections: {jira: {type: jira}}}
  files: {scans/1/a.txt: a}
  after: *restored
  holds: ["select count(*) from notes n, tickets_attachments a where n.result_id <> '' and a.result_id <> ''", "1"]
- page: connectors/servicenow.md
  into: desk
  after: *restored
  holds: [select count(result_id) from incident, "1"]
- page: connectors/servicenow.md
  base: {connections: {legacy: "https://me:${OLD}@old.service-now.com", crm: "https://me:${NEW}@new.service-now.com"}}
  after: [delta]
  holds: [select count(result_id) from journal, "1"]
- page: connectors/servicenow.md
  under: [tables, journal]
  base: {connections: {legacy: "https://me:${OLD}@old.service-now.com", crm: "https://me:${NEW}@new.service-now.com"}, tables: {incident: {omit: [caller_id, company]}, journal: {from: incident/journal, to: incident/journal}}}
  after: *restored
  holds: ["select result_raw_content ->> 'value' ~ ':\\nhello$' from journal", t]
- page: connectors/documents.md
  old: create table matters (id integer primary key, matter_no int); insert into matters values (1, 1001)
  new: create table matters (id serial primary key, matter_no int); create table document (id serial primary key, matter_id int not null references matters, title text, content bytea not null)
  base:
    connections: {share: {url: "folder:share", pattern: "{client}/{number} - {matter}/**"}}
  files: {share/Smith/1001 - Will/will.pdf: a}
  after: *restored
  holds: [select count(result_id) from files, "1"]
- page: guides/attachments.md
  old: create table matters (id integer primary key, title text); create table Document (id integer primary key, MatterId int, FilePath text, Title text); insert into matters values (1, 'a'); insert into Document values (1, 1, 'a.txt', 'A')
  base:
    destination: desk
    connections: {desk: "https://desk.example.com/api", was: "https://me:${OLD}@old.service-now.com", now: "https://me:${NEW}@new.service-now.com"}
    tables: {incident: {source: was, destination: now, omit: [caller_id, company]}}
  files: {docs/a.txt: a}
  after: *restored
  holds: [select count(result_id) from matters_attachments, "1"]
