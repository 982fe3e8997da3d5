title: Jira
model: service-desk
connector: jira

variables:
  project: {about: "The key of the Jira project, such as OPS"}

prepare:
  - "The user must be able to browse the project, and to browse users."
prepare_destination:
  - "Invite the users first. Layover matches them by email, so their profiles must show it."
  - "Remove the project's notification scheme, or Jira mails people about each issue."
  - "Each status must be one transition away from a new issue's."

losses:
  created_at: Jira sets the times itself
  updated_at: Jira sets the times itself
  incidents.opened_at: Jira sets the times itself
  incidents.resolved_at: Jira sets the times itself
  incidents.number: Jira numbers its issues itself
  incidents.parent_id: in Jira only a subtask or an epic's issue has a parent. For those, add the field parent
  incidents.type: every issue is a Task, unless the project has the field issuetype
  comments.author_id: Jira names the connection's user

tables:
  users:
    as_source:
      from: /users
    as_destination:
      to: /users
      match: {by: [email], ignore_case: true}
      create: false
  incidents:
    as_source:
      from: "{project}"
      attachments: true
      columns:
        number: key
        title: summary
        type: issuetype
        status: {from: status, map: {To Do: new, In Progress: open, Done: closed}}
        priority: {from: priority, map: {Low: low, Medium: normal, High: high, Highest: urgent}}
        caller_id: reporter
        assignee_id: assignee
        parent_id: parent
        due_on: duedate
        opened_at: created
        updated_at: updated
    as_destination:
      to: "{project}"
      attachments:
        rules:
          - {sql: parent_id::text not in (select id from incidents where is_private), otherwise: skip, message: its incident is private}
      fields:
        summary: title
        status: {from: status, map: {new: To Do, open: In Progress, closed: Done}}
        priority: {from: priority, map: {low: Low, normal: Medium, high: High, urgent: Highest}}
        reporter: caller_id
        assignee: assignee_id
        duedate: due_on
      rules:
        - name: a private issue needs a security level
          sql: is_private is not true
          otherwise: skip
          message: it is private, and in Jira everyone in the project would see it
  comments:
    as_source:
      from: "{project}/comments"
      columns:
        incident_id: issue_id
        author_id: author
        internal: {sql: "internal is true or visibility is not null"}
        created_at: created
        updated_at: updated
    as_destination:
      to: "{project}/comments"
      fields: {issue_id: incident_id}
      rules:
        - {sql: incident_id not in (select id from incidents where is_private), otherwise: skip, message: its incident is private}
