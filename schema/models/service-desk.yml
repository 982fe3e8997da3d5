# The staging tables of "model: service-desk".
# Every table also has its key, id (text), and extra (jsonb), which keeps the source columns that the model lacks.
users:
  columns: {user_name: text, name: text, email: text, active: bool, manager_id: text}
  references: {manager_id: users}
groups:
  columns: {name: text, email: text, manager_id: text}
  references: {manager_id: users}
incidents:
  columns:
    {number: text, title: text, description: text, status: text, priority: text, caller_id: text, assignee_id: text, group_id: text,
     parent_id: text, opened_at: timestamp, resolved_at: timestamp, updated_at: timestamp}
  references: {caller_id: users, assignee_id: users, group_id: groups, parent_id: incidents}
  parent: none
comments:
  columns: {incident_id: text, author_id: text, body: text, internal: bool, created_at: timestamp}
  references: {incident_id: incidents, author_id: users}
  parent: incident_id
  order: [created_at]
attachments:
  columns: {incident_id: text, author_id: text, name: text, content_type: text, path: text, created_at: timestamp}
  references: {incident_id: incidents, author_id: users}
  parent: incident_id
