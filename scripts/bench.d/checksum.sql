-- The same for two databases only if they have the same rows under the same parents, whatever their keys.
select (select count(*) || ' ' || sum(hashtext(row(name, email, phone, created_at)::text)) from contacts),
       (select count(*) || ' ' || sum(hashtext(row(c.email, title, status, budget, opened_on)::text))
        from matters m join contacts c on c.id = m.contact_id),
       (select count(*) || ' ' || sum(hashtext(row(m.title, subject, notes, done, minutes, updated_at)::text))
        from tasks t join matters m on m.id = t.matter_id);
