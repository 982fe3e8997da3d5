    fields:
      subject: {formula: "[subject].upper()"}
      notes: {formula: "[notes] and [notes][:40]"}
      minutes: {formula: "if_null([minutes], 0) * 2"}
