title: Gitea
model: service-desk
path: /api/v1
me: GET /user
partial_put: true

variables:
  owner: {about: The user or organisation that gets the new repositories, default: "{me.login}"}

connection:
  token_header: "Authorization: token {token}"
  oauth: {authorize_url: /login/oauth/authorize, token_url: /login/oauth/access_token}
  paging: page
  first_page: 1
  size_parameter: limit
  page_size: 50
  total: X-Total-Count
  # Undo looks for other people's comments, files and links themselves, so it needs no time of change.
  volatile: [updated_at]

prepare:
  - "The token is an administrator's, with read and write rights to admin, issue, organization, repository and user."
prepare_destination:
  - "Set ENABLE_NOTIFY_MAIL = false in app.ini, or Gitea mails people about each issue."
  - "Files must fit ALLOWED_TYPES and MAX_SIZE under [attachment] in app.ini. By default Gitea refuses many types."

unread:
  [code, pull requests, releases, wikis, project boards, organisations and teams, tracked time, subscriptions, reactions,
   issues' history of changes, the times of files]

losses:
  created_at: Gitea sets the times itself
  updated_at: Gitea sets the times itself
  incidents.opened_at: Gitea sets the times itself
  incidents.resolved_at: Gitea sets the times itself
  incidents.number: Gitea numbers its issues itself
  incidents.parent_id: Gitea has no sub-issues. In a project with links, the playbook makes each child block its parent
  incidents.description: {where: "description ~ '#\\d'", reason: "where it names an issue as #N, that is the old number"}
  comments.body: {where: "body ~ '#\\d'", reason: "where it names an issue as #N, that is the old number"}
  incidents.milestone_id:
    where: (milestone_id, project_id) not in (select id, project_id from milestones where project_id is not null)
    reason: an issue cannot have another repository's milestone
  projects.name: a repository has one name, which is the project's key
  users.first_name: Gitea keeps only the full name
  users.last_name: Gitea keeps only the full name
  users.user_name: {where: "user_name !~ '^[A-Za-z0-9]+([_.-][A-Za-z0-9]+)*$'", reason: it is respelt as a name that Gitea takes}
  projects.key: {where: "key !~ '^[A-Za-z0-9_.-]+$'", reason: it is respelt as a name that Gitea takes}
  projects.is_public: "projects arrive private, as the source may have needed a login even for these. To send it, add the field is_public: is_public"
  users.is_admin: nobody is made an administrator

errors:
  - status: 404
    advice: If the repository is private, the row's author may not see it. Run the recipe authors-as-members, or set the author to null.

tables:
  users:
    list: GET /admin/users
    read: {call: "GET /users/search?uid={id}", record: "data[0]"}
    create:
      call: POST /admin/users
      body: {password: "{random}", must_change_password: true, send_notify: false}
      then: [update]
    update: {call: "PATCH /admin/users/{user_name}", body: {source_id: 0, login_name: "{user_name}"}}
    delete: DELETE /admin/users/{user_name}
    identify: [user_name]
    watch: [last_login]
    fields:
      user_name: {read: login, write: username, required: true, update: false}
      name: {name: full_name, cleared: {full_name: ""}}
      email: {name: email, required: true, compare: ascii_downcase}
      active: {read: .prohibit_login | not, write: prohibit_login, value: {jq: .active | not}, create: false, default: own, until_restored: true}
      is_admin: {read: is_admin}
      created_at: {read: created}
    as_destination:
      match: {by: [email], ignore_case: true}
      fields:
        user_name: {sql: "btrim(regexp_replace(coalesce(user_name, email), '[^A-Za-z0-9]+(?<![A-Za-z0-9][_.-])', '-', 'g'), '-_.')"}
        name: {sql: "coalesce(name, nullif(concat_ws(' ', first_name, last_name), ''))"}

  projects:
    list: GET /repos/search?sort=id&order=asc
    find: GET /users/{owner}/repos
    item: /repos/{id.owner.login}/{id.name}
    read: GET /repositories/{id}
    create: POST /admin/users/{owner}/repos
    identify: [key]
    # Code and pull requests are people's work, which undo must not delete.
    watch: [empty, open_pr_counter, release_counter]
    fields:
      key: {name: name, required: true}
      name: {read: name}
      description: {name: description, cleared: {description: ""}}
      # A repository is no more visible than its owner.
      is_public:
        read: .private or .internal or (.owner.visibility // "public") != "public" | not
        write: private
        value: {jq: .is_public | not}
        default: false
      active: {read: .archived | not}
      repository_owner: {read: owner.login}
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    as_source:
      playbook: |
        -- Repositories of different owners may have one name. The oldest keeps it, and the others get their owner's before it.
        update projects p set key = (extra ->> 'repository_owner') || '-' || key
        where exists (select from projects other where lower(other.key) = lower(p.key) and other.id::bigint < p.id::bigint);
    as_destination:
      # A repository of the same name may be another team's, and be seen by other people.
      match: {by: [key], ignore_case: true, then: error}
      fields:
        key: {sql: "regexp_replace(coalesce(key, name), '[^A-Za-z0-9_.-]+', '-', 'g')"}

  memberships:
    id: [project_id, user_id]
    # Assignees also include the owner, and those whom a team lets in. No list shows what a user may do.
    list:
      - call: GET {project_id.item}/assignees
        paging: none
        then: [{as: access, call: "GET {item}/permission"}]
      - call: GET {project_id.item}/collaborators
        then: [{as: access, call: "GET {item}/permission"}]
    find:
      call: GET {project_id.item}/collaborators
      then: [{as: access, call: "GET {item}/permission"}]
    item: "{project_id.item}/collaborators/{user_id.user_name}"
    read: none
    create: PUT {item}
    update: PUT {item}
    fields:
      project_id: {required: true}
      user_id: {read: id, required: true}
      role:
        read: .access.permission | if . == "owner" then "admin" else . end
        write: permission
        required: true
        values: {manager: admin, agent: write, reporter: read}
    as_destination:
      match: {by: [project_id, user_id]}
      playbook: |
        -- Gitea lets in users, and no groups. Each member of a group gets the highest role that they have in the project.
        with highest as (
          select distinct on (m.project_id, coalesce(m.user_id, g.user_id)) m.project_id, coalesce(m.user_id, g.user_id) as user_id, m.role
          from memberships m left join group_members g using (group_id)
          order by m.project_id, coalesce(m.user_id, g.user_id), array_position(array['manager', 'agent'], m.role), m.role),
        raised as (
          update memberships m set role = h.role from highest h where (m.project_id, m.user_id) = (h.project_id, h.user_id) and m.role <> h.role)
        insert into memberships (id, project_id, user_id, role)
        select project_id || ' by group ' || user_id, project_id, user_id, role from highest h
        where user_id is not null and not exists (select from memberships m where (m.project_id, m.user_id) = (h.project_id, h.user_id));
        update memberships set row_exclusion = 'it is a group, whose members are let in one by one' where user_id is null;

  milestones:
    list: GET {project_id.item}/milestones?state=all
    item: "{project_id.item}/milestones/{id}"
    create: POST {project_id.item}/milestones
    delete: {call: "DELETE {item}", unless: ["GET {project_id.item}/issues?state=all&milestones={id}"]}
    identify: [name]
    fields:
      project_id: {required: true}
      name: {name: title, required: true}
      description: {name: description, cleared: {description: ""}}
      due_on: {read: ".due_on | values | .[:10]", write: due_on, value: "{due_on}T12:00:00Z"}
      done: {read: .state == "closed", write: state, value: {jq: if .done then "closed" else "open" end}, default: own}
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    as_destination:
      match: {by: [project_id, name]}

  tags:
    list:
      - GET {project_id.item}/labels
      - {call: "GET /orgs/{project_id.owner.login}/labels", each: '. + {id: "\($row.project_id)-\(.id)"}'}
    find: GET {project_id.item}/labels
    item: "{project_id.item}/labels/{id}"
    create: POST {project_id.item}/labels
    delete: {call: "DELETE {item}", unless: ["GET {project_id.item}/issues?state=all&labels={name}"]}
    identify: [name]
    fields:
      project_id: {required: true}
      name: {name: name, required: true}
      colour: {read: '"#" + .color', write: color, default: "#cccccc", compare: 'ltrimstr("#") | ascii_downcase'}
      description: {name: description, cleared: {description: ""}}
    as_destination:
      match: {by: [project_id, name]}

  incidents:
    # The API reaches an issue only by its repository and its number there.
    id: [project_id, number]
    list: GET {project_id.item}/issues?state=all&type=issues
    item: "{project_id.item}/issues/{number}"
    # Gitea ignores what the author may not set. The administrator then sets it.
    create:
      call: POST {project_id.item}/issues
      headers: {Sudo: "{caller_id.user_name}"}
      then: [update]
    identify: [title, description]
    fields:
      project_id: {read: repository.id, required: true}
      number: {read: number}
      title: {name: title, required: true, max_length: 255}
      description: {name: body, cleared: {body: ""}}
      status: {name: state, create: false, default: own, values: [open, closed]}
      # A deleted user's issues belong to a ghost, who is no record.
      caller_id: {read: .user.id | select(. > 0), default: own}
      assignee_id: {read: "assignees[0].id", write: assignees, value: ["{assignee_id.user_name}"], create: false, cleared: {assignees: []}}
      other_assignees: {read: '[.assignees[1:][]?.login] | join(", ")'}
      original_author: {read: original_author}
      milestone_id: {read: milestone.id, write: milestone, create: false, cleared: {milestone: 0}}
      due_on: {read: ".due_date | values | .[:10]", write: due_date, value: "{due_on}T12:00:00Z", create: false, cleared: {unset_due_date: true}}
      opened_at: {read: created_at}
      resolved_at: {read: closed_at}
      updated_at: {read: updated_at}
    as_destination:
      rules:
        - name: Gitea has no private issues
          sql: is_private is not true
          otherwise: skip
          message: it is private, and in Gitea everyone who sees the repository would see it
        - name: the author is a member
          otherwise: warn
          message: "its author is no member of the project, so Gitea may refuse it. See the recipe authors-as-members"
          sql: >
            caller_id is null or caller_id in (select id from users where is_admin)
            or (project_id, caller_id) in (
              select m.project_id, coalesce(m.user_id, g.user_id, '') from memberships m left join group_members g using (group_id))
        - name: the assignee is a member
          otherwise: warn
          message: "its assignee is no member of the project, so Gitea may refuse it. See the recipe authors-as-members"
          sql: >
            assignee_id is null
            or (project_id, assignee_id) in (
              select m.project_id, coalesce(m.user_id, g.user_id, '') from memberships m left join group_members g using (group_id))
      fields:
        # This makes it an edit when an issue becomes private, so that the rule reports it.
        description: {sql: case when is_private is not true then description end}
        milestone_id:
          sql: case when (milestone_id, project_id) in (select id, project_id from milestones) then milestone_id end
          references: milestones
      attachments:
        rules:
          - otherwise: skip
            message: its issue is private, or has moved to another project
            sql: >
              parent_id::text not in (select id from incidents i where is_private
              or (result_id <> '' and result_raw_content ->> 'project_id' <> all (select result_id from projects p where p.id = i.project_id)))
    files:
      # The files of an issue's comments count as the issue's.
      list:
        - {call: "GET {parent_id.item}/assets", paging: none}
        - {call: "GET {parent_id.item}/comments", paging: none, each: ".assets[]?"}
      download: GET /../../attachments/{uuid}
      create:
        call: POST {parent_id.item}/assets?name={name}
        file: multipart
        part: attachment
      delete: DELETE {parent_id.item}/assets/{id}
      fields: {name: name, size: size, uuid: uuid, version: uuid}

  comments:
    list: {call: "GET {incident_id.item}/comments", paging: none}
    item: "{incident_id.project_id.item}/issues/comments/{id}"
    create:
      call: POST {incident_id.item}/comments
      headers: {Sudo: "{author_id.user_name}"}
    identify: [body]
    watch: [assets]
    fields:
      incident_id: {required: true}
      author_id: {read: .user.id | select(. > 0), default: own}
      body: {name: body, required: true}
      original_author: {read: original_author}
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    as_destination:
      rules:
        - name: Gitea has no private comments
          sql: internal is not true
          otherwise: skip
          message: it is internal, and in Gitea everyone who sees the issue would see it
        - otherwise: skip
          message: its issue is private, or has moved to another project
          sql: >
            incident_id not in (select id from incidents i where is_private
              or (result_id <> '' and result_raw_content ->> 'project_id' <> all (select result_id from projects p where p.id = i.project_id)))
        - name: the author is a member
          otherwise: warn
          message: "its author is no member of the project, so Gitea may refuse it. See the recipe authors-as-members"
          sql: >
            row_id not in (
              select c.row_id from comments c join incidents i on i.id = c.incident_id join users u on u.id = c.author_id
              where u.is_admin is not true and not exists (
                select from memberships m left join group_members g using (group_id) where m.project_id = i.project_id and coalesce(m.user_id, g.user_id) = u.id))
      fields:
        # This makes it an edit when a comment becomes internal, so that the rule reports it.
        body: {sql: case when internal is not true then body end}

  incident_tags:
    id: [incident_id, tag_id]
    # An organisation's label is staged once for each of its repositories.
    embedded:
      in: incident_id
      list: '.repository.id as $repository | .labels[]? | if .url | contains("/api/v1/orgs/") then {id: "\($repository)-\(.id)"} else . end'
    create:
      call: POST {incident_id.item}/labels
      body: {labels: ["{tag_id}"]}
    update: none
    delete: DELETE {incident_id.item}/labels/{tag_id}
    fields:
      incident_id: {required: true}
      tag_id: {read: id, required: true}

  links:
    id: [incident_id, other_id]
    list:
      call: GET {incident_id.item}/blocks
      total: none
      each: select(.pull_request | not)
    create:
      call: POST {other_id.item}/dependencies
      body: {owner: "{incident_id.project_id.owner.login}", repo: "{incident_id.project_id.name}", index: "{incident_id.number}"}
    delete:
      call: DELETE {other_id.item}/dependencies
      body: {owner: "{incident_id.project_id.owner.login}", repo: "{incident_id.project_id.name}", index: "{incident_id.number}"}
    fields:
      incident_id: {required: true}
      other_id: {read: '"\(.repository.id):\(.number)"', required: true}
      type: {read: '"blocks"'}
    as_destination:
      rules:
        - {sql: "type in ('blocks', 'precedes')", otherwise: skip, message: Gitea's only link is that one issue blocks another}
      playbook: |
        -- Gitea has no sub-issues. Each child blocks its parent instead.
        insert into links (id, incident_id, type, other_id)
        select 'child ' || id, id, 'blocks', parent_id from incidents
        where parent_id is not null and (id, parent_id) not in (select incident_id, other_id from links where type in ('blocks', 'precedes'));
