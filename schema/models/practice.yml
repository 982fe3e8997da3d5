# The staging tables of "model: practice", for law firms and other practices. docs/guides/models.md explains the keys.
# Every table also has its key, id (text), and extra (jsonb), which keeps the source columns that the model lacks.
every_table:
  optional: {created_at: timestamp, created_by_id: text, updated_at: timestamp, updated_by_id: text}
  references: {created_by_id: users, updated_by_id: users}

tables:
  users:
    columns: {name: text, email: text, active: bool, supervisor_id: text}
    optional: {first_name: text, last_name: text, rate: numeric}
    references: {supervisor_id: users}
  contacts:
    columns: {name: text, first_name: text, last_name: text, is_company: bool, company_id: text, email: text, phone: text, address: text, created_at: timestamp}
    optional: {prefix: text, middle_name: text, job_title: text, born_on: date}
    references: {company_id: contacts}
  # The next three hold what a contact has besides its main phone and email.
  contact_phones:
    columns: {contact_id: text, type: text, number: text}
    references: {contact_id: contacts}
    parent: contact_id
    values:
      type: {other: [], work: [other], home: [other], mobile: [other], fax: [other]}
  contact_emails:
    columns: {contact_id: text, type: text, address: text}
    references: {contact_id: contacts}
    parent: contact_id
    values:
      type: {other: [], work: [other], home: [other]}
  contact_addresses:
    columns: {contact_id: text, type: text, street: text, city: text, region: text, postal_code: text, country: text}
    references: {contact_id: contacts}
    parent: contact_id
    values:
      type: {other: [], work: [other], home: [other], billing: [work, other]}
  practice_areas:
    columns: {name: text, code: text}
  matters:
    columns: {contact_id: text, owner_id: text, number: text, title: text, description: text, status: text, practice_area: text, budget: numeric, opened_on: date, closed_on: date}
    optional: {practice_area_id: text, billable: bool, client_reference: text}
    references: {contact_id: contacts, owner_id: users, practice_area_id: practice_areas}
    parent: contact_id
    values:
      status: {open: [], pending: [open], closed: []}
  matter_parties:
    columns: {matter_id: text, contact_id: text, role: text}
    references: {matter_id: matters, contact_id: contacts}
    parent: matter_id
    values:
      role: {other: [], client: [other], opposing_party: [other], opposing_counsel: [other], witness: [other], expert: [other], court: [other]}
  # The people who work on a matter besides its owner.
  matter_staff:
    columns: {matter_id: text, user_id: text, role: text}
    references: {matter_id: matters, user_id: users}
    parent: matter_id
    values:
      role: {assisting: [], originating: [], supervising: [assisting]}
  tasks:
    columns: {matter_id: text, assignee_id: text, subject: text, description: text, due_on: date, done: bool, minutes: numeric}
    optional: {priority: text}
    references: {matter_id: matters, assignee_id: users}
    parent: matter_id
    values:
      priority: {normal: [], low: [normal], high: [normal]}
  calendar_entries:
    columns: {matter_id: text, owner_id: text, subject: text, description: text, location: text, starts_at: timestamp, ends_at: timestamp, all_day: bool, recurrence: text}
    references: {matter_id: matters, owner_id: users}
    parent: matter_id
  notes:
    columns: {matter_id: text, contact_id: text, author_id: text, subject: text, body: text, created_at: timestamp}
    optional: {noted_on: date}
    references: {matter_id: matters, contact_id: contacts, author_id: users}
    parent: matter_id
    order: [created_at]
  communications:
    columns: {matter_id: text, contact_id: text, user_id: text, type: text, incoming: bool, subject: text, body: text, sent_at: timestamp}
    references: {matter_id: matters, contact_id: contacts, user_id: users}
    parent: matter_id
    order: [sent_at]
    values:
      type: {email: [], phone: [], letter: [email], meeting: [phone]}
  time_entries:
    columns: {matter_id: text, user_id: text, worked_on: date, minutes: numeric, rate: numeric, amount: numeric, billable: bool, description: text}
    optional: {invoice_id: text}
    references: {matter_id: matters, user_id: users, invoice_id: invoices}
    parent: matter_id
  expenses:
    columns: {matter_id: text, user_id: text, invoice_id: text, incurred_on: date, description: text, amount: numeric, billable: bool}
    references: {matter_id: matters, user_id: users, invoice_id: invoices}
    parent: matter_id
    totals:
      - {sum: amount, by: matter_id}
  invoices:
    columns: {contact_id: text, matter_id: text, number: text, status: text, issued_on: date, due_on: date, total: numeric}
    references: {contact_id: contacts, matter_id: matters}
    parent: contact_id
    values:
      status: {issued: [], draft: [], paid: [issued], void: []}
    rules:
      - name: an invoice equals its lines
        message: its total is not the sum of its lines' amounts and taxes
        sql: >
          row_id not in (
            select i.row_id from invoices i join invoice_lines l on (l.row_source, l.invoice_id) = (i.row_source, i.id)
            where l.row_gone is null and coalesce(l.row_exclusion, '') = '' group by i.row_id, i.total
            having layover.number_in(i.total::text) <> coalesce(sum(layover.number_in(l.amount::text)), 0) + coalesce(sum(layover.number_in(l.tax::text)), 0))
    totals:
      - {sum: total, by: contact_id}
  # A line's amount is before tax. A discount is a line with a negative amount.
  invoice_lines:
    columns:
      {invoice_id: text, matter_id: text, time_entry_id: text, expense_id: text, charged_on: date, description: text, quantity: numeric,
       price: numeric, amount: numeric, tax: numeric}
    references: {invoice_id: invoices, matter_id: matters, time_entry_id: time_entries, expense_id: expenses}
    parent: invoice_id
    totals:
      - {sum: amount, by: invoice_id}
  bank_accounts:
    columns: {name: text, type: text, institution: text, number: text, currency: text}
    values:
      type: {operating: [], trust: []}
  payments:
    columns: {invoice_id: text, contact_id: text, matter_id: text, account_id: text, paid_on: date, amount: numeric, method: text, description: text}
    references: {invoice_id: invoices, contact_id: contacts, matter_id: matters, account_id: bank_accounts}
    parent: invoice_id
    totals:
      - {sum: amount, by: invoice_id}
  # In the next two, money that comes in is positive, and money that goes out is negative.
  bank_transactions:
    columns: {account_id: text, matter_id: text, contact_id: text, posted_on: date, amount: numeric, description: text, reference: text}
    references: {account_id: bank_accounts, matter_id: matters, contact_id: contacts}
    parent: account_id
    order: [posted_on]
    totals:
      - {sum: amount, by: account_id}
  trust_transactions:
    columns: {account_id: text, matter_id: text, contact_id: text, posted_on: date, amount: numeric, description: text, reference: text}
    references: {account_id: bank_accounts, matter_id: matters, contact_id: contacts}
    parent: matter_id
    order: [posted_on]
    rules:
      - name: a matter's trust balance is not negative
        otherwise: warn
        sql: >
          matter_id is null or (row_source, matter_id) not in (
            select row_source, matter_id from trust_transactions
            where matter_id is not null and row_gone is null and coalesce(row_exclusion, '') = ''
            group by 1, 2 having sum(layover.number_in(amount::text)) < 0)
    totals:
      - {sum: amount, by: matter_id}
      - {sum: amount, by: account_id}
  folders:
    columns: {matter_id: text, parent_id: text, name: text}
    references: {matter_id: matters, parent_id: folders}
    parent: matter_id
  documents:
    columns: {matter_id: text, author_id: text, name: text, folder: text, created_at: timestamp}
    optional: {folder_id: text}
    references: {matter_id: matters, author_id: users, folder_id: folders}
    parent: matter_id
  document_versions:
    columns: {document_id: text, author_id: text, version: numeric, name: text, path: text, created_at: timestamp}
    references: {document_id: documents, author_id: users}
    parent: document_id
    order: [version]
  custom_field_definitions:
    columns: {owner_type: text, name: text, type: text, required: bool}
    values:
      type: {text: [], long_text: [text], number: [text], money: [number, text], date: [text], flag: [text], choice: [text]}
  custom_field_options:
    columns: {definition_id: text, label: text}
    references: {definition_id: custom_field_definitions}
    parent: definition_id
  custom_fields:
    columns: {owner_type: text, owner_id: text, name: text, value: text}
    optional: {definition_id: text}
    references:
      owner_id: {by: owner_type, tables: {contact: contacts, matter: matters}}
      definition_id: custom_field_definitions
    parent: owner_id
