    fields:
      subject: {sql: "upper(subject)"}
      notes: {sql: "left(notes, 40)"}
      minutes: {sql: "coalesce(minutes, 0) * 2"}
    rules:
      - {sql: "coalesce(minutes, 0) >= 0"}
