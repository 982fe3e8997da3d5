BEGIN TRANSACTION;
CREATE TABLE contacts (id integer primary key, name text, email text not null);
INSERT INTO "contacts" VALUES(1,'Ann','ann@example.org');
INSERT INTO "contacts" VALUES(2,'Bo','bo@example.org');
CREATE TABLE matters (id integer primary key, contact_id integer not null references contacts, title text);
INSERT INTO "matters" VALUES(1,1,'FIRST');
INSERT INTO "matters" VALUES(2,1,'THIRD');
INSERT INTO "matters" VALUES(3,2,'SECOND');
COMMIT;
