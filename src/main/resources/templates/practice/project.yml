# The staged tables are those of the model, whatever the source calls them. See: docs/models.md
model: practice

tables:
  users:
    from: Users
    columns: {id: UserId, name: FullName}  # model column: source column. Namesakes need no mention
    fields: {full_name: name}              # destination column: model column
  contacts:
    from: Contacts
    columns: {id: ContactId}
    sensitive: [phone]
  matters:
    from: Matters
    columns: {id: MatterId}
    totals:
      - {sum: budget, by: contact_id}
  tasks:
    from: Tasks
    columns: {id: TaskId}
