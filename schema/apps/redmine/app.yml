title: Redmine
model: service-desk
partial_put: true

connection:
  token_header: "X-Redmine-API-Key: {token}"
  update_method: put
  paging: offset
  page_size: 100
  total: total_count
  # Undo looks for other people's comments, files and links themselves, so it needs no time of change.
  volatile: [updated_at]

prepare:
  - "Under Administration > Settings > API, enable the REST web service. The token is an administrator's API key."
prepare_destination:
  - "Under Settings > Email notifications, untick every action, or Redmine mails people about each issue."
  - "Create the trackers, statuses, roles and custom fields that you need. The API cannot."
  - "Under Settings > Issue tracking, allow cross-project relations and assignment to groups, if the source has them."

unread:
  [archived projects, wikis, news, forums, documents, projects' files, repositories, issues' history of changes,
   custom fields of anything but issues, "the authors, times and descriptions of files", projects' modules and trackers,
   categories' default assignees]

losses:
  created_at: Redmine sets the times itself
  updated_at: Redmine sets the times itself
  incidents.opened_at: Redmine sets the times itself
  incidents.resolved_at: Redmine sets the times itself
  incidents.number: Redmine numbers its issues itself
  incidents.group_id: {where: assignee_id is not null, reason: "an issue is assigned to a user or to a group, and the user wins"}
  projects.key: {where: "key !~ '^[a-z0-9_-]+$' or key ~ '^(\\d+|new)$'", reason: it is respelt as an identifier that Redmine takes}
  incidents.description: {where: "description ~ '#\\d'", reason: "where it names an issue as #N, that is the old number"}
  comments.body: {where: "body ~ '#\\d'", reason: "where it names an issue as #N, that is the old number"}
  projects.active: projects arrive open, because Redmine takes no issues in a closed one
  projects.is_public: "projects arrive private, as the source may have needed a login even for these. To send it, add the field is_public: is_public"
  users.is_admin: nobody is made an administrator
  tags: Redmine has no tags
  incident_tags: Redmine has no tags

errors:
  - {status: 403, advice: "The row's author may not do this in the project. Run the recipe authors-as-members, or set the author to null."}
  - {text: Project cannot be blank, advice: "The row's author may not add issues there. Run the recipe authors-as-members, or set the author to null."}
  - {text: Assignee is invalid, advice: "The assignee is no member of the project. Run the recipe authors-as-members, or set the assignee to null."}
  - status: 412
    advice: Redmine cannot act as a locked user. Unlock the row's author, or set the author to null.

tables:
  users:
    wrap: user
    # The list does not show a user's status, so it is read once for each.
    list:
      - {call: "GET /users.json?status=1&sort=id", each: ". + {status: 1}"}
      - {call: "GET /users.json?status=2&sort=id", each: ". + {status: 2}"}
      - {call: "GET /users.json?status=3&sort=id", each: ". + {status: 3}"}
    item: /users/{id}.json
    create: {call: POST /users.json, body: {user: {generate_password: true}}}
    identify: [user_name]
    watch: [last_login_on]
    fields:
      user_name: {name: login, required: true}
      name: {read: '"\(.firstname) \(.lastname)"'}
      first_name: {name: firstname, required: true}
      last_name: {name: lastname, required: true}
      email: {name: mail, required: true, compare: ascii_downcase}
      active: {read: .status == 1, write: status, value: {jq: if .active then 1 else 3 end}, default: own, until_restored: true}
      is_admin: {read: admin}
      created_at: {read: created_on}
      updated_at: {read: updated_on}
    as_destination:
      match: {by: [email], ignore_case: true}
      fields:
        user_name: {sql: "coalesce(user_name, email)"}
        first_name: {sql: "coalesce(first_name, substring(name from '^(.*\\S)\\s+\\S+$'), name, user_name)"}
        last_name: {sql: "coalesce(last_name, substring(name from '\\S\\s+(\\S+)$'), '-')"}

  groups:
    wrap: group
    list: {call: GET /groups.json, paging: none}
    item: /groups/{id}.json
    create: POST /groups.json
    identify: [name]
    fields:
      name: {name: name, required: true}
    as_destination:
      match: {by: [name], ignore_case: true}

  group_members:
    id: [group_id, user_id]
    embedded: {in: group_id, list: users, query: {include: users}}
    create: POST /groups/{group_id}/users.json
    update: none
    delete: DELETE /groups/{group_id}/users/{user_id}.json
    fields:
      group_id: {required: true}
      user_id: {read: id, write: user_id, required: true}
    as_destination:
      match: {by: [group_id, user_id]}

  projects:
    wrap: project
    list: GET /projects.json?status=1%7C5
    item: /projects/{id}.json
    query: {include: enabled_modules}
    # No call lists a project's documents, forums or repository, and undo would delete them with it. So those modules
    # start turned off, and undo leaves a project in which someone has turned one on.
    create:
      call: POST /projects.json
      body: {project: {enabled_module_names: [issue_tracking, time_tracking, news, files, wiki, calendar, gantt]}}
    watch: [enabled_modules]
    delete:
      call: DELETE {item}
      unless:
        - {call: "GET /projects/{id}/wiki/index.json", paging: none}
        - {call: "GET /projects/{id}/files.json", paging: none}
        - GET /projects/{id}/news.json
    identify: [key]
    fields:
      key: {name: identifier, required: true, update: false}
      name: {name: name, required: true}
      description: description
      parent_id: {read: parent.id, write: parent_id, cleared: {parent_id: ""}}
      # Redmine's own default would make the project public.
      is_public: {name: is_public, default: false}
      active: {read: .status == 1}
      inherit_members: {read: .inherit_members | select(.), type: bool}
      created_at: {read: created_on}
      updated_at: {read: updated_on}
    as_destination:
      # A project of the same name may be another team's, and be seen by other people.
      match: {by: [key], then: error}
      fields:
        key: {sql: "regexp_replace(regexp_replace(lower(coalesce(key, name)), '[^a-z0-9_-]+', '-', 'g'), '^(\\d+|new)$', 'p\\1')"}

  memberships:
    wrap: membership
    # Roles that come from a group or a parent project follow from those.
    list:
      call: GET /projects/{project_id}/memberships.json
      each: select(any(.roles[]; .inherited | not))
    item: /memberships/{id}.json
    create: POST /projects/{project_id}/memberships.json
    identify: [user_id, group_id]
    fields:
      project_id: {read: project.id, required: true}
      user_id: {read: user.id, write: user_id, update: false}
      group_id: {read: group.id, write: user_id, update: false}
      role:
        read: '[.roles[] | select(.inherited | not) | .name] | min_by({Manager: 0, Developer: 1}[.] // 2)'
        write: role_ids
        value: ["{role}"]
        required: true
        values: {manager: Manager, agent: Developer, reporter: Reporter}
        choices: {call: GET /roles.json, paging: none}
      other_roles: {read: '[.roles[] | select(.inherited | not) | .name] | . - [min_by({Manager: 0, Developer: 1}[.] // 2)] | join(", ")'}
    as_source:
      playbook: |
        -- A subproject may inherit its parent's members. Here they become its own.
        with recursive heirs (project_id, ancestor_id) as (
          select id, parent_id from projects where extra ->> 'inherit_members' = 'true'
          union select h.project_id, p.parent_id from heirs h join projects p on p.id = h.ancestor_id and p.extra ->> 'inherit_members' = 'true')
        insert into memberships (id, project_id, user_id, group_id, role)
        select distinct on (h.project_id, m.user_id, m.group_id) h.project_id || ' from ' || m.id, h.project_id, m.user_id, m.group_id, m.role
        from heirs h join memberships m on m.project_id = h.ancestor_id
        where not exists (
          select from memberships own where own.project_id = h.project_id and (own.user_id = m.user_id or own.group_id = m.group_id))
        order by h.project_id, m.user_id, m.group_id, m.id;
    as_destination:
      # Redmine refuses a user who is a member through a group already, so users go first.
      order: [group_id desc]
      match: {by: [project_id, user_id]}

  categories:
    wrap: issue_category
    # Their own list is refused in a project that is closed, or has no issues.
    list: {call: "GET /projects/{project_id}.json?include=issue_categories", single: true, record: project, each: ".issue_categories[]?"}
    item: /issue_categories/{id}.json
    create: POST /projects/{project_id}/issue_categories.json
    identify: [name]
    fields:
      project_id: {required: true}
      name: {name: name, required: true}
    as_destination:
      match: {by: [project_id, name]}

  milestones:
    wrap: version
    # The list also has the versions that other projects share with this one.
    list:
      call: GET /projects/{project_id}/versions.json
      empty_on: 403
      paging: none
      each: select((.project.id | tostring) == ($row.project_id | tostring))
    item: /versions/{id}.json
    create: POST /projects/{project_id}/versions.json
    identify: [name]
    fields:
      project_id: {read: project.id, required: true}
      name: {name: name, required: true}
      description: description
      due_on: due_date
      done: {read: .status != "open", write: status, value: {jq: if .done then "closed" else "open" end}, default: own, until_restored: false}
      sharing: {read: .sharing | select(. != "none"), write: sharing, cleared: {sharing: none}}
      created_at: {read: created_on}
      updated_at: {read: updated_on}
    as_destination:
      match: {by: [project_id, name]}

  incidents:
    wrap: issue
    list: GET /issues.json?status_id=*&sort=id
    find: GET /issues.json?status_id=*&sort=id&project_id={project_id}&subproject_id=!*
    item: /issues/{id}.json
    # Redmine ignores what the author may not set. The administrator then sets it.
    create:
      call: POST /issues.json
      headers: {X-Redmine-Switch-User: "{caller_id.user_name}"}
      then: [update]
    identify: [title]
    # Redmine works these out from an issue's subtasks.
    derived: [priority, start_on, due_on, percent_done]
    fields:
      number: {read: id}
      project_id: {read: project.id, write: project_id, required: true}
      title: {name: subject, required: true}
      description: {name: description, compare: 'gsub("\r\n?"; "\n")'}
      type: {read: tracker.name, write: tracker_id, default: own, choices: {call: GET /trackers.json, paging: none}}
      status:
        read: status.name
        write: status_id
        default: own
        values: {new: New, open: In Progress, pending: Feedback, resolved: Resolved, closed: Closed, cancelled: Rejected}
        choices: {call: GET /issue_statuses.json, paging: none, each: '. + {like: (if .is_closed then "closed" else "open" end)}'}
      priority:
        read: priority.name
        write: priority_id
        default: own
        values: {low: Low, normal: Normal, high: High, urgent: Urgent, critical: Immediate}
        choices: {call: GET /enumerations/issue_priorities.json, paging: none}
      # The anonymous user is no record, and a user and a group look alike here.
      caller_id: {read: author.id, if_listed: true, default: own}
      assignee_id: {read: assigned_to.id, write: assigned_to_id, if_listed: true, cleared: {assigned_to_id: ""}}
      group_id: {read: assigned_to.id, write: assigned_to_id, if_listed: true, cleared: {assigned_to_id: ""}}
      # A closed parent takes only closed children, so the parent is set together with the status.
      parent_id: {read: parent.id, write: parent_issue_id, create: false, cleared: {parent_issue_id: ""}}
      category_id: {read: category.id, write: category_id, cleared: {category_id: ""}}
      milestone_id: {read: fixed_version.id, write: fixed_version_id, cleared: {fixed_version_id: ""}}
      is_private: {name: is_private, default: own}
      start_on: {name: start_date, cleared: {start_date: ""}}
      due_on: due_date
      estimated_minutes:
        read: .estimated_hours | values | . * 6000 | round / 100
        write: estimated_hours
        value: {jq: .estimated_minutes / 60}
      percent_done: {name: done_ratio, default: own}
      opened_at: {read: created_on}
      resolved_at: {read: closed_on}
      updated_at: {read: updated_on}
    as_destination:
      fields:
        group_id: {sql: "case when assignee_id is null then group_id end", references: groups}
      rules:
        - name: the author is a member
          otherwise: warn
          message: "its author is no member of the project, so Redmine may refuse it. See the recipe authors-as-members"
          sql: >
            caller_id is null or caller_id in (select id from users where is_admin)
            or (project_id, caller_id) in (
              select m.project_id, coalesce(m.user_id, g.user_id, '') from memberships m left join group_members g using (group_id))
        - name: the assignee is a member
          otherwise: warn
          message: "its assignee is no member of the project, so Redmine may refuse it. See the recipe authors-as-members"
          sql: >
            assignee_id is null
            or (project_id, assignee_id) in (
              select m.project_id, coalesce(m.user_id, g.user_id, '') from memberships m left join group_members g using (group_id))
    files:
      list: {call: "GET {parent_id.item}?include=attachments", records: issue.attachments, paging: none}
      download: GET /attachments/download/{id}
      create:
        before:
          - {as: sent, call: "POST /uploads.json?filename={name}", file: raw, headers: {Content-Type: application/octet-stream}}
        call: PUT {parent_id.item}
        body: {issue: {uploads: [{token: "{sent.upload.token}", filename: "{name}", content_type: "{content_type}"}]}}
      delete: DELETE /attachments/{id}.json
      fields: {name: filename, size: filesize, content_type: content_type, version: id}

  comments:
    wrap: journal
    embedded: {in: incident_id, list: '.journals[] | select(.notes | values | test("\\S"))', query: {include: journals}}
    create:
      call: PUT {incident_id.item}
      wrap: issue
      headers: {X-Redmine-Switch-User: "{author_id.user_name}"}
      then: [update]
    update: PUT /journals/{id}.json
    # Redmine deletes a note that is emptied.
    delete: {call: "PUT /journals/{id}.json", body: {journal: {notes: ""}}}
    identify: [body]
    fields:
      incident_id: {required: true}
      author_id: {read: user.id, if_listed: true, default: own}
      body: {name: notes, required: true}
      internal: {name: private_notes, default: own}
      created_at: {read: created_on}
    as_destination:
      rules:
        - name: the author is a member
          otherwise: warn
          message: "its author is no member of the project, so Redmine may refuse it. See the recipe authors-as-members"
          sql: >
            row_id not in (
              select c.row_id from comments c join incidents i on i.id = c.incident_id join users u on u.id = c.author_id
              where u.is_admin is not true and not exists (
                select from memberships m left join group_members g using (group_id) where m.project_id = i.project_id and coalesce(m.user_id, g.user_id) = u.id))

  watchers:
    id: [incident_id, user_id]
    # Redmine makes people watch the issues that they comment on.
    incidental: true
    embedded: {in: incident_id, list: watchers, query: {include: watchers}}
    create: POST /issues/{incident_id}/watchers.json
    update: none
    delete: DELETE /issues/{incident_id}/watchers/{user_id}.json
    fields:
      incident_id: {required: true}
      user_id: {read: id, write: user_id, required: true}
    as_source:
      playbook: |
        update watchers set row_exclusion = 'the watcher is a group, and the model has only users as watchers'
        where user_id in (select id from groups);
    as_destination:
      match: {by: [incident_id, user_id]}

  links:
    wrap: relation
    list:
      call: GET /issues.json?status_id=*&sort=id&include=relations
      each: .id as $issue | .relations[] | select(.issue_id == $issue)
    find: {call: "GET /issues/{incident_id}/relations.json", paging: none}
    read: GET /relations/{id}.json
    create: POST /issues/{incident_id}/relations.json
    delete: DELETE /relations/{id}.json
    identify: [incident_id, type, other_id]
    # Redmine stores "relates" with the lower id first, whichever way it was sent.
    fields:
      incident_id:
        read: if .relation_type == "relates" and .issue_to_id == $row.incident_id then .issue_to_id else .issue_id end
        required: true
      other_id:
        read: if .relation_type == "relates" and .issue_to_id == $row.incident_id then .issue_id else .issue_to_id end
        write: issue_to_id
        required: true
      type: {name: relation_type, required: true, values: [relates, blocks, duplicates, precedes, copied_to]}
      delay: {read: .delay | select(. != 0), write: delay, type: numeric}

  time_entries:
    wrap: time_entry
    list: GET /time_entries.json?sort=id
    item: /time_entries/{id}.json
    create: POST /time_entries.json
    identify: [incident_id, worked_on, description]
    fields:
      project_id: {read: project.id, write: project_id, default: own}
      incident_id: {read: issue.id, write: issue_id, search: issue_id, cleared: {issue_id: ""}}
      user_id: {read: user.id, write: user_id, if_listed: true, default: own}
      worked_on: {name: spent_on, required: true}
      # Redmine shows hundredths of an hour, so 20 minutes come back as 0.33.
      minutes:
        read: (.hours * 60 | round) as $whole | if ($whole / 0.6 | round) == (.hours * 100 | round) then $whole else .hours * 6000 | round / 100 end
        write: hours
        value: {jq: .minutes / 60}
        compare: . / 0.6 | round
        required: true
      activity:
        read: activity.name
        write: activity_id
        default: own
        choices: {call: GET /enumerations/time_entry_activities.json, paging: none}
      description: comments
      created_at: {read: created_on}
      updated_at: {read: updated_on}

  # A field with several values has them as a JSON array.
  custom_fields:
    id: [incident_id, name]
    list:
      call: GET /issues.json?status_id=*&sort=id
      each: '.id as $issue | .custom_fields[]? | select(.value | length > 0) | . + {issue: $issue}'
    embedded: {in: incident_id, list: '.id as $issue | .custom_fields[]? | select(.value | length > 0) | . + {issue: $issue}'}
    create: PUT {incident_id.item}
    update: {call: "PUT {incident_id.item}", whole: true}
    delete: {call: "PUT {incident_id.item}", body: {issue: {custom_fields: [{id: "{name}", value: ""}]}}}
    wrap: issue.custom_fields[0]
    fields:
      incident_id: {read: issue, required: true}
      name:
        read: name
        write: id
        required: true
        choices: {call: GET /custom_fields.json, paging: none, each: select(.customized_type == "issue")}
      value: {name: value, required: true, value: {jq: '.value | if test("^\\[\".*\"]$") then fromjson else . end'}}
