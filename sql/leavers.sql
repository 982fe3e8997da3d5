-- Gives all that belongs to users who are not active to the user with a fallback email. For either model.
-- A merged user is not created, and whatever refers to it gets the fallback's key. With no such user, nothing changes.
-- If a leaver supervised the fallback user, give that user another supervisor first: it would be its own.
update users u set row_merged_into = f.row_id
from (select row_id from users where lower(email) = lower(:'email') order by row_id limit 1) f
where layover.plain_flag(u.active::text) = '0' and u.row_id <> f.row_id and coalesce(u.result_id, '') = '';
