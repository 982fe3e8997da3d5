-- Makes each author and assignee a member of the project of the incident, for applications that demand it. For service-desk.
-- After the restore, take these memberships away again: give the rows whose id starts with 'temporary' a row_exclusion,
-- and run: layover remove memberships
insert into memberships (id, row_source, project_id, user_id, role)
select distinct 'temporary ' || i.project_id || ' ' || u.id, i.row_source, i.project_id, u.id, 'agent'
from incidents i
left join comments c on (c.row_source, c.incident_id) = (i.row_source, i.id)
cross join unnest(array[i.caller_id, i.assignee_id, c.author_id]) u(id)
where u.id is not null and i.project_id is not null
  and not exists (
    select from memberships m left join group_members g on (g.row_source, g.group_id) = (m.row_source, m.group_id)
    where (m.row_source, m.project_id) = (i.row_source, i.project_id) and u.id in (m.user_id, g.user_id));
