# The staging tables of "model: service-desk". docs/guides/models.md explains the keys.
# Every table also has its key, id (text), and extra (jsonb), which keeps the source columns that the model lacks.
every_table:
  optional: {created_at: timestamp, created_by_id: text, updated_at: timestamp, updated_by_id: text}
  references: {created_by_id: users, updated_by_id: users}

tables:
  organisations:
    columns: {name: text, website: text, phone: text, description: text}
  users:
    columns: {user_name: text, name: text, email: text, active: bool, manager_id: text}
    optional: {first_name: text, last_name: text, organisation_id: text, is_admin: bool}
    references: {manager_id: users, organisation_id: organisations}
  groups:
    columns: {name: text, email: text, manager_id: text}
    references: {manager_id: users}
  group_members:
    columns: {group_id: text, user_id: text}
    references: {group_id: groups, user_id: users}
    parent: group_id
  projects:
    columns: {key: text, name: text, description: text, parent_id: text, organisation_id: text, is_public: bool, active: bool}
    references: {parent_id: projects, organisation_id: organisations}
    parent: none
  memberships:
    columns: {project_id: text, user_id: text, group_id: text, role: text}
    references: {project_id: projects, user_id: users, group_id: groups}
    parent: project_id
    values:
      role: {reporter: [], agent: [reporter], manager: [agent, reporter]}
  categories:
    columns: {project_id: text, name: text}
    references: {project_id: projects}
    parent: project_id
  milestones:
    columns: {project_id: text, name: text, description: text, due_on: date, done: bool}
    references: {project_id: projects}
    parent: project_id
  tags:
    columns: {project_id: text, name: text, colour: text, description: text}
    references: {project_id: projects}
    parent: project_id
  incidents:
    columns:
      {number: text, title: text, description: text, status: text, priority: text, caller_id: text, assignee_id: text, group_id: text,
       parent_id: text, opened_at: timestamp, resolved_at: timestamp, updated_at: timestamp}
    optional:
      {project_id: text, organisation_id: text, category_id: text, milestone_id: text, type: text, is_private: bool,
       start_on: date, due_on: date, estimated_minutes: numeric, percent_done: numeric}
    references:
      {caller_id: users, assignee_id: users, group_id: groups, parent_id: incidents, project_id: projects,
       organisation_id: organisations, category_id: categories, milestone_id: milestones}
    parent: none
    values:
      status: {open: [new], new: [open], pending: [open, new], resolved: [closed], closed: [resolved], cancelled: [closed, resolved]}
      priority: {normal: [], low: [normal], high: [urgent, normal], urgent: [high], critical: [urgent, high]}
  comments:
    columns: {incident_id: text, author_id: text, body: text, internal: bool, created_at: timestamp}
    references: {incident_id: incidents, author_id: users}
    parent: incident_id
    order: [created_at]
  attachments:
    columns: {incident_id: text, author_id: text, name: text, content_type: text, path: text, created_at: timestamp}
    references: {incident_id: incidents, author_id: users}
    parent: incident_id
  incident_tags:
    columns: {incident_id: text, tag_id: text}
    references: {incident_id: incidents, tag_id: tags}
    parent: incident_id
  watchers:
    columns: {incident_id: text, user_id: text}
    references: {incident_id: incidents, user_id: users}
    parent: incident_id
  # A row reads as a sentence: the incident blocks the other.
  links:
    columns: {incident_id: text, type: text, other_id: text}
    references: {incident_id: incidents, other_id: incidents}
    parent: incident_id
    values:
      type: {relates: [], blocks: [relates], duplicates: [relates], precedes: [blocks, relates]}
  time_entries:
    columns: {project_id: text, incident_id: text, user_id: text, worked_on: date, minutes: numeric, activity: text, description: text}
    references: {project_id: projects, incident_id: incidents, user_id: users}
    parent: incident_id
    totals:
      - {sum: minutes, by: user_id}
  custom_fields:
    columns: {incident_id: text, name: text, value: text}
    references: {incident_id: incidents}
    parent: incident_id
