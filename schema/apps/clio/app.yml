title: Clio
model: practice
path: /api/v4
me: {call: GET /users/who_am_i.json, query: {fields: id}}

connection:
  oauth: {authorize_url: /oauth/authorize, token_url: /oauth/token}
  wrap: data
  paging: link
  next: meta.paging.next
  total: none
  page_size: 200
  # Undo looks for other people's records under ours, so it needs no time of change.
  volatile: [updated_at]

prepare:
  - "Make an app in Clio's developer portal, with the redirect URI http://127.0.0.1:8765/callback and the rights that the job needs."
  - "Give the connection the app's client_id and client_secret under oauth:, and run: layover app login CONNECTION"
prepare_destination:
  - "Invite the firm's users first. The API cannot."
  - "To keep matters' numbers, turn on manual matter numbering."

unread:
  [earlier versions of documents, documents outside matters, the authors and times of documents, contacts' web sites and messengers,
   custom rates, calendar entries' attendees, reminders, conversations, credit notes, tasks' types]

losses:
  created_at: Clio sets the times itself
  updated_at: Clio sets the times itself
  created_by_id: Clio names the connection's user
  notes.author_id: Clio names the connection's user
  notes.contact_id: {where: matter_id is not null, reason: "a note belongs to a matter or to a contact, and the matter wins"}
  contacts.name:
    where: "is_company is not true and last_name is not null and name <> concat_ws(' ', first_name, middle_name, last_name)"
    reason: Clio puts a person's name together from its parts
  contacts.address: Clio takes an address in parts, from contact_addresses
  matters.practice_area: Clio takes practice_area_id, which refers to practice_areas
  time_entries.amount: Clio multiplies the minutes by the rate
  custom_field_definitions.required: a required field would refuse contacts and matters, which arrive before their values
  invoices: Clio's API cannot create bills
  invoice_lines: Clio's API cannot create bills
  payments: Clio's API cannot record payments
  bank_transactions: Clio's API cannot create transactions
  trust_transactions: Clio's API cannot create transactions
  documents: Clio takes a document as an attachment of its matter or its folder
  document_versions: Clio takes a document as an attachment of its matter or its folder

errors:
  - {text: UploadTimeoutError, retry: true}
  # A folder or a document is locked while another call changes it.
  - {status: 409, retry: true}

# Clio gives only the members that "fields" asks for.
tables:
  users:
    query: {fields: "id,name,first_name,last_name,email,enabled,rate,default_calendar_id,created_at,updated_at"}
    list: GET /users.json
    read: GET /users/{id}.json
    fields:
      name: {read: name}
      first_name: {read: first_name}
      last_name: {read: last_name}
      email: {name: email, compare: ascii_downcase}
      active: {read: enabled}
      rate: {read: rate}
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    as_destination:
      match: {by: [email], ignore_case: true}
      create: false

  contacts:
    query:
      fields: "id,name,prefix,first_name,middle_name,last_name,title,type,date_of_birth,company{{id}},primary_email_address,primary_phone_number,created_at,updated_at"
    list: GET /contacts.json
    item: /contacts/{id}.json
    create: POST /contacts.json
    # The main email and phone are items of lists, which are changed by their ids.
    update:
      call: PATCH {item}
      before:
        - {as: now, call: "GET {item}", query: {fields: "email_addresses{{id,primary}},phone_numbers{{id,primary}}"}}
    identify: [name]
    fields:
      name: {name: name, required: true}
      prefix: prefix
      first_name: {name: first_name, default: own}
      middle_name: {name: middle_name, default: own}
      last_name: {name: last_name, default: own}
      job_title: title
      born_on: date_of_birth
      is_company: {read: .type == "Company", write: type, value: {jq: if .is_company then "Company" else "Person" end}, required: true}
      company_id: company.id
      email:
        read: primary_email_address
        write: email_addresses
        value: {jq: '[{address: .email} + ([.now.data.email_addresses[]? | select(.primary) | {id}][0] // {name: "Work", default_email: true})]'}
        cleared: {jq: '[.now.data.email_addresses[]? | select(.primary) | {id, _destroy: true}] | if . == [] then {} else {email_addresses: .} end'}
      phone:
        read: primary_phone_number
        write: phone_numbers
        value: {jq: '[{number: .phone} + ([.now.data.phone_numbers[]? | select(.primary) | {id}][0] // {name: "Work", default_number: true})]'}
        cleared: {jq: '[.now.data.phone_numbers[]? | select(.primary) | {id, _destroy: true}] | if . == [] then {} else {phone_numbers: .} end'}
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    as_destination:
      fields:
        name:
          sql: >
            case when is_company is not true and last_name is not null then concat_ws(' ', first_name, middle_name, last_name)
            else coalesce(name, first_name, last_name) end
        is_company: {sql: "coalesce(is_company, first_name is null and last_name is null)"}

  contact_phones:
    query: {fields: "id,phone_numbers{{id,name,number,primary}}"}
    list: {call: GET /contacts.json, each: ".id as $contact | .phone_numbers[]? | select(.primary | not) | . + {contact: $contact}"}
    embedded: {in: contact_id, list: ".id as $contact | .phone_numbers[]? | select(.primary | not) | . + {contact: $contact}"}
    wrap: data.phone_numbers[0]
    create: PATCH {contact_id.item}
    update: {call: "PATCH {contact_id.item}", body: {data: {phone_numbers: [{id: "{id}"}]}}}
    delete: {call: "PATCH {contact_id.item}", body: {data: {phone_numbers: [{id: "{id}", _destroy: true}]}}}
    identify: [number]
    fields:
      contact_id: {read: contact, required: true}
      type: {name: name, default: other, values: {work: Work, home: Home, mobile: Mobile, fax: Fax, pager: Pager, skype: Skype, other: Other}}
      number: {name: number, required: true}

  contact_emails:
    query: {fields: "id,email_addresses{{id,name,address,primary}}"}
    list: {call: GET /contacts.json, each: ".id as $contact | .email_addresses[]? | select(.primary | not) | . + {contact: $contact}"}
    embedded: {in: contact_id, list: ".id as $contact | .email_addresses[]? | select(.primary | not) | . + {contact: $contact}"}
    wrap: data.email_addresses[0]
    create: PATCH {contact_id.item}
    update: {call: "PATCH {contact_id.item}", body: {data: {email_addresses: [{id: "{id}"}]}}}
    delete: {call: "PATCH {contact_id.item}", body: {data: {email_addresses: [{id: "{id}", _destroy: true}]}}}
    identify: [address]
    fields:
      contact_id: {read: contact, required: true}
      type: {name: name, default: other, values: {work: Work, home: Home, other: Other}}
      address: {name: address, required: true}

  contact_addresses:
    query: {fields: "id,addresses{{id,name,street,city,province,postal_code,country}}"}
    list: {call: GET /contacts.json, each: ".id as $contact | .addresses[]? | . + {contact: $contact}"}
    embedded: {in: contact_id, list: ".id as $contact | .addresses[]? | . + {contact: $contact}"}
    wrap: data.addresses[0]
    create: PATCH {contact_id.item}
    update: {call: "PATCH {contact_id.item}", body: {data: {addresses: [{id: "{id}"}]}}}
    delete: {call: "PATCH {contact_id.item}", body: {data: {addresses: [{id: "{id}", _destroy: true}]}}}
    identify: [street, city]
    fields:
      contact_id: {read: contact, required: true}
      type: {name: name, default: other, values: {work: Work, home: Home, billing: Billing, other: Other}}
      street: street
      city: city
      region: province
      postal_code: postal_code
      country: country

  practice_areas:
    query: {fields: "id,name,code,created_at,updated_at"}
    list: GET /practice_areas.json
    item: /practice_areas/{id}.json
    create: POST /practice_areas.json
    identify: [name]
    fields:
      name: {name: name, required: true}
      code: code
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    as_destination:
      match: {by: [name], ignore_case: true}

  matters:
    query:
      fields: "id,display_number,description,status,billable,client_reference,open_date,close_date,client{{id}},responsible_attorney{{id}},practice_area{{id}},matter_budget{{budget}},user{{id}},created_at,updated_at"
    list: GET /matters.json
    find: GET /matters.json?client_id={contact_id}
    item: /matters/{id}.json
    create: POST /matters.json
    identify: [title]
    fields:
      contact_id: {name: client.id, required: true}
      owner_id: {name: responsible_attorney.id, search: responsible_attorney_id}
      number: {name: display_number, default: own}
      title: {name: description, required: true}
      status: {read: .status | values | ascii_downcase, write: status, default: own, values: [open, pending, closed]}
      practice_area_id: {name: practice_area.id, search: practice_area_id}
      budget: matter_budget.budget
      billable: {name: billable, default: own}
      client_reference: client_reference
      opened_on: {name: open_date, default: own}
      closed_on: {name: close_date, default: own}
      created_by_id: {read: user.id}
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    files:
      query: {fields: "id,name,content_type,parent{{id}},latest_document_version{{id,size,fully_uploaded}}"}
      # Those in the matter's own folder. The others belong to their folders.
      list:
        before: [{as: matter, call: "GET {parent_id.item}", query: {fields: "folder{{id}}"}}]
        call: GET /documents.json?parent_id={matter.data.folder.id}
      find:
        before: [{as: matter, call: "GET {parent_id.item}", query: {fields: "folder{{id}}"}}]
        call: GET /documents.json?parent_id={matter.data.folder.id}&show_uncompleted=true
      download: {call: "GET /documents/{id}/download.json", query: none}
      create:
        call: POST /documents.json
        query: {fields: "id,latest_document_version{{uuid,put_url,put_headers}}"}
        body: {data: {name: "{name}", content_type: "{content_type}", parent: {id: "{parent_id}", type: Matter}}}
        then:
          - call: PUT {created.latest_document_version.put_url}
            file: raw
            headers: {jq: '.created.latest_document_version.put_headers | map({(.name): .value}) | add'}
          - {call: "PATCH /documents/{id}.json", body: {data: {uuid: "{created.latest_document_version.uuid}", fully_uploaded: true}}}
      delete: DELETE /documents/{id}.json
      identify: [name]
      fields:
        name: name
        content_type: content_type
        size: {read: .latest_document_version | select(.fully_uploaded) | .size}
        version: latest_document_version.id

  matter_parties:
    query: {fields: "id,description,matter{{id}},contact{{id}},created_at,updated_at"}
    list: GET /relationships.json
    find: GET /relationships.json?matter_id={matter_id}
    item: /relationships/{id}.json
    create: POST /relationships.json
    identify: [contact_id, role]
    fields:
      matter_id: {name: matter.id, required: true}
      contact_id: {name: contact.id, search: contact_id, required: true}
      role:
        name: description
        default: other
        other_values: true
        values:
          {client: Client, opposing_party: Opposing party, opposing_counsel: Opposing counsel, witness: Witness, expert: Expert,
           court: Court, other: Other}
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  # A matter has one place for each of these roles.
  matter_staff:
    id: [matter_id, role]
    query: {fields: "id,originating_attorney{{id}},responsible_staff{{id}}"}
    list:
      call: GET /matters.json
      each: '{matter: .id} + ({role: "originating", user: .originating_attorney.id}, {role: "assisting", user: .responsible_staff.id}) | select(.user)'
    embedded:
      in: matter_id
      list: '{matter: .id} + ({role: "originating", user: .originating_attorney.id}, {role: "assisting", user: .responsible_staff.id}) | select(.user)'
    create:
      call: PATCH {matter_id.item}
      body: {jq: '{data: {(if .role == "originating" then "originating_attorney" else "responsible_staff" end): {id: .user_id}}}'}
    update: none
    # Clio takes no null there, so these go only with their matter.
    delete: none
    incidental: true
    fields:
      matter_id: {read: matter, required: true}
      user_id: {read: user, required: true}
      role: {read: role, required: true, values: [originating, assisting]}
    as_destination:
      match: {by: [matter_id, role]}

  tasks:
    query: {fields: "id,name,description,status,priority,due_at,matter{{id}},assignee{{id,type}},assigner{{id}},created_at,updated_at"}
    list: GET /tasks.json
    find: GET /tasks.json?matter_id={matter_id}
    item: /tasks/{id}.json
    create: {call: POST /tasks.json, body: {data: {notify_assignee: false}}}
    identify: [subject, description]
    fields:
      matter_id: matter.id
      assignee_id:
        read: .assignee | select(.type == "User") | .id
        write: assignee
        value: {id: "{assignee_id}", type: User}
        default: "{me.id}"
      assigned_contact: {read: .assignee | select(.type != "User") | .id}
      subject: {name: name, required: true}
      description: {name: description, cleared: {description: ""}}
      due_on: {read: ".due_at | values | .[:10]", write: due_at, value: "{due_on}T12:00:00Z"}
      done: {read: .status == "complete", write: status, value: {jq: if .done then "complete" else "pending" end}, default: own}
      progress: {read: .status | select(. == "in_progress" or . == "in_review")}
      priority: {name: priority, default: own, values: {low: Low, normal: Normal, high: High}}
      created_by_id: {read: assigner.id}
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  calendar_entries:
    query: {fields: "id,summary,description,location,start_at,end_at,all_day,recurrence_rule,matter{{id}},calendar_owner{{id,name,type}},created_at,updated_at"}
    list: GET /calendar_entries.json
    find: GET /calendar_entries.json?matter_id={matter_id}
    item: /calendar_entries/{id}.json
    create: {call: POST /calendar_entries.json, body: {data: {send_email_notification: false}}}
    identify: [subject]
    fields:
      matter_id: matter.id
      # An entry belongs to a calendar, and a user has one.
      owner_id:
        name: calendar_owner.id
        default: "{me.id}"
        reads_id: true
        choices: {call: GET /users.json, query: {fields: "id,default_calendar_id"}, each: "{name: .id, id: .default_calendar_id}"}
      shared_calendar: {read: .calendar_owner | select(.type != "UserCalendar") | .name}
      subject: {name: summary, required: true}
      description: description
      location: location
      starts_at: {name: start_at, required: true}
      ends_at: {name: end_at, required: true}
      all_day: {name: all_day, default: own}
      recurrence: recurrence_rule
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  notes:
    query: {fields: "id,subject,detail,date,matter{{id}},contact{{id}},author{{id}},created_at,updated_at"}
    list: ["GET /notes.json?type=Matter", "GET /notes.json?type=Contact"]
    find: GET /notes.json?type=Matter&matter_id={matter_id}
    item: /notes/{id}.json
    create: {call: POST /notes.json, body: {data: {type: {jq: if .matter_id then "Matter" else "Contact" end}}}}
    identify: [subject, body]
    fields:
      matter_id: {name: matter.id, update: false}
      contact_id: {name: contact.id, update: false}
      author_id: {read: author.id}
      subject: subject
      body: detail
      noted_on: {name: date, default: own}
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    as_destination:
      fields:
        contact_id: {sql: "case when matter_id is null then contact_id end", references: contacts}
        noted_on: {sql: "coalesce(noted_on, created_at::date)"}

  communications:
    query: {fields: "id,type,subject,body,received_at,matter{{id}},senders{{id,type,name}},receivers{{id,type,name}},created_at,updated_at"}
    list: GET /communications.json
    find: GET /communications.json?matter_id={matter_id}
    item: /communications/{id}.json
    create:
      call: POST /communications.json
      body:
        jq: >-
          [{id: .user_id, type: "User"} | select(.id)] as $ours | [{id: .contact_id, type: "Contact"} | select(.id)] as $theirs
          | {data: (if .incoming then {senders: $theirs, receivers: $ours} else {senders: $ours, receivers: $theirs} end)}
    identify: [subject, body]
    fields:
      matter_id: matter.id
      contact_id: {read: '[(.senders + .receivers)[]? | select(.type == "Person" or .type == "Company") | .id][0]', sent: true}
      user_id: {read: '[(.senders + .receivers)[]? | select(.type == "User") | .id][0]', sent: true}
      incoming: {read: 'any(.senders[]?; .type != "User") or (.senders | length == 0) and any(.receivers[]?; .type == "User")', sent: true, default: own}
      participants: {read: '.senders + .receivers | select(length > 2) | map(.name) | join(", ")'}
      type: {name: type, default: email, values: {email: EmailCommunication, phone: PhoneCommunication}}
      subject: {name: subject, cleared: {subject: ""}}
      body: {name: body, cleared: {body: ""}}
      sent_at: {name: received_at, required: true}
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  time_entries:
    query: {fields: "id,date,quantity,price,total,non_billable_total,note,non_billable,matter{{id}},user{{id}},bill{{id}},created_at,updated_at"}
    list: GET /activities.json?type=TimeEntry
    find: GET /activities.json?type=TimeEntry&matter_id={matter_id}
    item: /activities/{id}.json
    create: {call: POST /activities.json, body: {data: {type: TimeEntry}}}
    identify: [worked_on, description]
    fields:
      matter_id: matter.id
      user_id: {name: user.id, search: user_id, default: own}
      invoice_id: {read: bill.id}
      worked_on: {name: date, required: true}
      minutes: {read: .quantity | values | . / 60, write: quantity, value: {jq: .minutes * 60 | round}}
      rate: {name: price, default: own}
      amount: {read: .total // .non_billable_total}
      billable: {read: .non_billable | not, write: non_billable, value: {jq: .billable | not}, default: own}
      description: note
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  expenses:
    query: {fields: "id,date,total,non_billable_total,note,non_billable,matter{{id}},user{{id}},bill{{id}},created_at,updated_at"}
    list: ["GET /activities.json?type=ExpenseEntry", "GET /activities.json?type=HardCostEntry", "GET /activities.json?type=SoftCostEntry"]
    find: GET /activities.json?type=ExpenseEntry&matter_id={matter_id}
    item: /activities/{id}.json
    create: {call: POST /activities.json, body: {data: {type: ExpenseEntry, quantity: 1}}}
    identify: [incurred_on, description]
    fields:
      matter_id: matter.id
      user_id: {name: user.id, search: user_id, default: own}
      invoice_id: {read: bill.id}
      incurred_on: {name: date, required: true}
      amount: {read: if .non_billable then .non_billable_total else .total end, write: price, required: true}
      billable: {read: .non_billable | not, write: non_billable, value: {jq: .billable | not}, default: own}
      description: note
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  invoices:
    query: {fields: "id,number,subject,state,issued_at,due_at,total,client{{id}},matters{{id}},user{{id}},created_at,updated_at"}
    list: GET /bills.json
    find: GET /bills.json?matter_id={matter_id}
    fields:
      contact_id: {read: client.id, search: client_id}
      matter_id: {read: '.matters | select(length == 1) | .[0].id'}
      number: {read: number}
      subject: {read: subject}
      status: {read: state, values: {draft: draft, issued: awaiting_payment, paid: paid, void: void}}
      issued_on: {read: issued_at}
      due_on: {read: due_at}
      total: {read: total}
      created_by_id: {read: user.id}
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  invoice_lines:
    query: {fields: "id,kind,date,description,quantity,price,sub_total,tax,secondary_tax,bill{{id}},matter{{id}},activity{{id}},created_at,updated_at"}
    list: GET /line_items.json
    fields:
      invoice_id: {read: bill.id}
      matter_id: {read: matter.id, search: matter_id}
      time_entry_id: {read: select(.kind == "Service") | .activity.id}
      expense_id: {read: select(.kind == "Expense") | .activity.id}
      charged_on: {read: date}
      description: {read: description}
      quantity: {read: quantity}
      price: {read: price}
      amount: {read: sub_total}
      tax: {read: (.tax // 0) + (.secondary_tax // 0) | . * 10000 | round / 10000}
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  bank_accounts:
    query: {fields: "id,name,type,institution,account_number,currency,created_at,updated_at"}
    list: GET /bank_accounts.json
    item: /bank_accounts/{id}.json
    create: POST /bank_accounts.json
    identify: [name]
    fields:
      name: name
      type: {name: type, required: true, update: false, values: {operating: Operating, trust: Trust}}
      institution: institution
      number: account_number
      currency: {name: currency, required: true}
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  payments:
    query: {fields: "id,date,amount,description,payment_type,bill{{id}},contact{{id}},matter{{id}},destination_bank_account{{id}},created_at,updated_at"}
    list: GET /allocations.json?status=valid
    fields:
      invoice_id: {read: bill.id}
      contact_id: {read: contact.id, search: contact_id}
      matter_id: {read: matter.id, search: matter_id}
      account_id: {read: destination_bank_account.id}
      paid_on: {read: date}
      amount: {read: amount}
      method: {read: payment_type}
      description: {read: description}
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  bank_transactions:
    query: {fields: "id,date,funds_in,funds_out,description,confirmation,bank_account{{id,type}},client{{id}},matter{{id}},created_at,updated_at"}
    list: {call: GET /bank_transactions.json, each: select(.bank_account.type != "Trust")}
    fields:
      account_id: {read: bank_account.id, search: bank_account_id}
      matter_id: {read: matter.id, search: matter_id}
      contact_id: {read: client.id, search: client_id}
      posted_on: {read: date}
      amount: {read: (.funds_in // 0) - (.funds_out // 0) | . * 10000 | round / 10000}
      description: {read: description}
      reference: {read: confirmation}
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  trust_transactions:
    query: {fields: "id,date,funds_in,funds_out,description,confirmation,bank_account{{id,type}},client{{id}},matter{{id}},created_at,updated_at"}
    list: {call: GET /bank_transactions.json, each: select(.bank_account.type == "Trust")}
    fields:
      account_id: {read: bank_account.id, search: bank_account_id}
      matter_id: {read: matter.id, search: matter_id}
      contact_id: {read: client.id, search: client_id}
      posted_on: {read: date}
      amount: {read: (.funds_in // 0) - (.funds_out // 0) | . * 10000 | round / 10000}
      description: {read: description}
      reference: {read: confirmation}
      created_at: {read: created_at}
      updated_at: {read: updated_at}

  # A matter's own folder is no row. What is in it has the matter for its parent.
  folders:
    query: {fields: "id,name,parent{{id}},created_at,updated_at"}
    list:
      before: [{as: matter, call: "GET {matter_id.item}", query: {fields: "folder{{id}}"}}]
      call: GET /folders.json?parent_id={matter.data.folder.id}&scope=descendants
    item: /folders/{id}.json
    read:
      before: [{as: matter, call: "GET {matter_id.item}", query: {fields: "folder{{id}}"}}]
      call: GET {item}
    create:
      before: [{as: matter, call: "GET {matter_id.item}", query: {fields: "folder{{id}}"}}]
      call: POST /folders.json
    delete: {call: "DELETE {item}", unless: ["GET /folders.json?parent_id={id}"]}
    identify: [parent_id, name]
    fields:
      matter_id: {required: true, sent: true}
      parent_id:
        read: .parent.id | select(. != $row.matter.data.folder.id)
        write: parent
        value: {id: "{parent_id}", type: Folder}
        cleared: {parent: {id: "{matter_id}", type: Matter}}
      name: {name: name, required: true}
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    files:
      query: {fields: "id,name,content_type,parent{{id}},latest_document_version{{id,size,fully_uploaded}}"}
      list: GET /documents.json?parent_id={parent_id}
      find: GET /documents.json?parent_id={parent_id}&show_uncompleted=true
      download: {call: "GET /documents/{id}/download.json", query: none}
      create:
        call: POST /documents.json
        query: {fields: "id,latest_document_version{{uuid,put_url,put_headers}}"}
        body: {data: {name: "{name}", content_type: "{content_type}", parent: {id: "{parent_id}", type: Folder}}}
        then:
          - call: PUT {created.latest_document_version.put_url}
            file: raw
            headers: {jq: '.created.latest_document_version.put_headers | map({(.name): .value}) | add'}
          - {call: "PATCH /documents/{id}.json", body: {data: {uuid: "{created.latest_document_version.uuid}", fully_uploaded: true}}}
      delete: DELETE /documents/{id}.json
      identify: [name]
      fields:
        name: name
        content_type: content_type
        size: {read: .latest_document_version | select(.fully_uploaded) | .size}
        version: latest_document_version.id

  custom_field_definitions:
    query: {fields: "id,name,parent_type,field_type,required,created_at,updated_at"}
    list: GET /custom_fields.json?deleted=false
    item: /custom_fields/{id}.json
    create: POST /custom_fields.json
    identify: [owner_type, name]
    fields:
      owner_type: {name: parent_type, required: true, update: false, values: {contact: Contact, matter: Matter}}
      name: {name: name, required: true}
      type:
        name: field_type
        default: text
        update: false
        values:
          {text: text_line, long_text: text_area, number: numeric, money: currency, date: date, flag: checkbox, choice: picklist,
           time: time, email: email, url: url}
      required: {read: required}
      created_at: {read: created_at}
      updated_at: {read: updated_at}
    as_destination:
      match: {by: [owner_type, name]}

  custom_field_options:
    query: {fields: "id,picklist_options{{id,option,deleted_at}}"}
    list:
      call: GET /custom_fields.json?deleted=false
      each: ".id as $field | .picklist_options[]? | select(.deleted_at | not) | . + {field: $field}"
    embedded: {in: definition_id, list: ".id as $field | .picklist_options[]? | select(.deleted_at | not) | . + {field: $field}"}
    wrap: data.picklist_options[0]
    create: PATCH {definition_id.item}
    update: {call: "PATCH {definition_id.item}", body: {data: {picklist_options: [{id: "{id}"}]}}}
    delete: {call: "PATCH {definition_id.item}", body: {data: {picklist_options: [{id: "{id}", _deleted: true}]}}}
    identify: [label]
    fields:
      definition_id: {read: field, required: true}
      label: {name: option, required: true}
    as_destination:
      match: {by: [definition_id, label]}

  # A choice is staged as its label, and a field that points at a contact or a matter as that record's name.
  custom_fields:
    id: [owner_type, owner_id, definition_id]
    query: {fields: "id,custom_field_values{{id,field_name,value,custom_field,picklist_option,contact,matter}}"}
    list:
      - {call: GET /contacts.json, each: '.id as $id | .custom_field_values[]? | select(.value != null) | . + {kind: "contact", owner: $id}'}
      - {call: GET /matters.json, each: '.id as $id | .custom_field_values[]? | select(.value != null) | . + {kind: "matter", owner: $id}'}
    find:
      call: GET /{owner_type}s/{owner_id}.json
      single: true
      record: data
      each: '.id as $id | .custom_field_values[]? | select(.value != null) | . + {kind: $row.owner_type, owner: $id}'
    wrap: data.custom_field_values[0]
    create:
      before: [{as: field, call: "GET {definition_id.item}", query: {fields: "picklist_options{{id,option}}"}}]
      call: PATCH /{owner_type}s/{owner_id}.json
    update:
      before:
        - {as: field, call: "GET {definition_id.item}", query: {fields: "picklist_options{{id,option}}"}}
        - {as: now, call: "GET /{owner_type}s/{owner_id}.json", query: {fields: "custom_field_values{{id,custom_field}}"}}
      call: PATCH /{owner_type}s/{owner_id}.json
      body: {jq: '.definition_id as $field | {data: {custom_field_values: [.now.data.custom_field_values[] | select(.custom_field.id == $field) | {id}]}}'}
    delete:
      before: [{as: now, call: "GET /{owner_type}s/{owner_id}.json", query: {fields: "custom_field_values{{id,custom_field}}"}}]
      call: PATCH /{owner_type}s/{owner_id}.json
      body:
        jq: '.definition_id as $field | {data: {custom_field_values: [.now.data.custom_field_values[] | select(.custom_field.id == $field) | {id, _destroy: true}]}}'
    fields:
      owner_type: {read: kind, required: true}
      owner_id: {read: owner, required: true}
      definition_id: {name: custom_field.id, required: true}
      name: {read: field_name}
      value:
        read: .picklist_option.option // .contact.name // .matter.display_number // (.value | tostring)
        write: value
        value: {jq: '.value as $text | [.field.data.picklist_options[]? | select(.option == $text) | .id | tostring][0] // $text'}
        required: true
