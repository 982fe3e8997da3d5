# The staging tables of "model: practice", for law firms and other practices.
# Every table also has its key, id (text), and extra (jsonb), which keeps the source columns that the model lacks.
users:
  columns: {name: text, email: text, active: bool, supervisor_id: text}
  references: {supervisor_id: users}
contacts:
  columns: {name: text, first_name: text, last_name: text, is_company: bool, company_id: text, email: text, phone: text, address: text, created_at: timestamp}
  references: {company_id: contacts}
matters:
  columns: {contact_id: text, owner_id: text, number: text, title: text, description: text, status: text, practice_area: text, budget: numeric, opened_on: date, closed_on: date}
  references: {contact_id: contacts, owner_id: users}
  parent: contact_id
tasks:
  columns: {matter_id: text, assignee_id: text, subject: text, description: text, due_on: date, done: bool, minutes: numeric}
  references: {matter_id: matters, assignee_id: users}
  parent: matter_id
notes:
  columns: {matter_id: text, contact_id: text, author_id: text, subject: text, body: text, created_at: timestamp}
  references: {matter_id: matters, contact_id: contacts, author_id: users}
  parent: matter_id
  order: [created_at]
time_entries:
  columns: {matter_id: text, user_id: text, worked_on: date, minutes: numeric, rate: numeric, amount: numeric, billable: bool, description: text}
  references: {matter_id: matters, user_id: users}
  parent: matter_id
documents:
  columns: {matter_id: text, author_id: text, name: text, folder: text, created_at: timestamp}
  references: {matter_id: matters, author_id: users}
  parent: matter_id
document_versions:
  columns: {document_id: text, author_id: text, version: numeric, name: text, path: text, created_at: timestamp}
  references: {document_id: documents, author_id: users}
  parent: document_id
  order: [version]
custom_fields:
  columns: {owner_type: text, owner_id: text, name: text, value: text}
  references:
    owner_id: {by: owner_type, tables: {contact: contacts, matter: matters}}
  parent: owner_id
