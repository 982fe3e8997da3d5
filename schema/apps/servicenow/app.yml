title: ServiceNow
model: service-desk
connector: servicenow

prepare:
  - "The user must be able to read sys_db_object, sys_dictionary, sys_journal_field and attachments."
prepare_destination:
  - "Deactivate the notifications of incidents, or the instance mails people about each one."

losses:
  created_at: ServiceNow sets the times itself
  updated_at: ServiceNow sets the times itself
  incidents.number: ServiceNow numbers its incidents itself
  incidents.priority: ServiceNow works the priority out from impact and urgency
  comments.author_id: ServiceNow names the connection's user

tables:
  users:
    as_source:
      from: sys_user
      columns: {id: sys_id, first_name: first_name, last_name: last_name, manager_id: manager, updated_at: sys_updated_on}
    as_destination:
      to: sys_user
      match: {by: [email], ignore_case: true}
      fields:
        first_name: {sql: "coalesce(first_name, substring(name from '^(.*\\S)\\s+\\S+$'))"}
        last_name: {sql: "coalesce(last_name, substring(name from '(\\S+)$'))"}
        active: {sql: "coalesce(active, true)"}
        manager: manager_id
      omit: [name]
  groups:
    as_source:
      from: sys_user_group
      columns: {id: sys_id, manager_id: manager, updated_at: sys_updated_on}
    as_destination:
      to: sys_user_group
      match: {by: [name]}
      fields: {manager: manager_id}
  group_members:
    as_source:
      from: sys_user_grmember
      columns: {id: sys_id, group_id: group, user_id: user, updated_at: sys_updated_on}
    as_destination:
      to: sys_user_grmember
      match: {by: [group, user]}
      fields: {group: group_id, user: user_id}
  incidents:
    as_source:
      from: incident
      attachments: true
      columns:
        id: sys_id
        title: short_description
        status: {from: state, map: {1: new, 2: open, 3: pending, 6: resolved, 7: closed, 8: cancelled}}
        priority: {from: priority, map: {1: critical, 2: urgent, 3: high, 4: normal, 5: low}}
        assignee_id: assigned_to
        group_id: assignment_group
        parent_id: parent_incident
        updated_at: sys_updated_on
    as_destination:
      to: incident
      attachments:
        rules:
          - {sql: parent_id::text not in (select id from incidents where is_private), otherwise: skip, message: its incident is private}
      fields:
        short_description: title
        state: {sql: "coalesce(status, 'new')", map: {new: 1, open: 2, pending: 3, resolved: 6, closed: 7, cancelled: 8}}
        assigned_to: assignee_id
        assignment_group: group_id
        parent_incident: parent_id
      rules:
        - name: ServiceNow has no private incidents
          sql: is_private is not true
          otherwise: skip
          message: it is private, and in ServiceNow every agent would see it
  comments:
    as_source:
      from: incident/journal
      columns:
        id: sys_id
        incident_id: element_id
        author_id: sys_created_by
        body: value
        internal: {from: element, map: {comments: false}, default: true}
        created_at: sys_created_on
      playbook: |
        -- ServiceNow gives a comment's author by user name. Names such as "system" are no user's.
        update comments c set author_id = u.id
        from comments same left join users u on u.user_name = same.author_id and u.row_source = same.row_source
        where same.row_id = c.row_id;
    as_destination:
      to: incident/journal
      fields: {element_id: incident_id, value: body}
      rules:
        - {sql: incident_id not in (select id from incidents where is_private), otherwise: skip, message: its incident is private}
